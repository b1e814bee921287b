description: BERT's pooled output under a softmax layer (Mnassri's baseline)
citation: >-
  Mnassri, Rajapaksha, Farahbakhsh and Crespi (2022),
  BERT-based Ensemble Approaches for Hate Speech Detection

text:
  unescape_html: true
  drop_urls: true
  drop_mentions: true
  drop_emoticons: true
  split_hashtags: true
  lowercase: true
  shorten_stretched: true
  drop_punctuation: true
  min_words: 2
  max_length: 128

encoder:
  # Used when no source is named. The second stands in where the first cannot be had.
  default_sources: [bert-small, minilm]

head:
  type: pooled

training:
  epochs: 3
  batch_size: 32
  learning_rate: 1.0e-4
  class_weight_power: 0.5
  monitor: macro_f1
  patience: 3

paper:
  text:
    train_on_first_window: true
  encoder:
    default_sources:
      - https://tfhub.dev/tensorflow/small_bert/bert_en_uncased_L-4_H-512_A-8/2
      - bert-small
      - minilm
  training:
    epochs: 50
    batch_size: 32
    learning_rate: 2.0e-5
    class_weight_power: 1.0
    monitor: accuracy
    patience: 3
