description: The hashtag-prediction LSTM, with indicators of common unigrams and bigrams (MITRE)
citation: >-
  MITRE at SemEval-2019 Task 5: Transfer Learning for Multilingual Hate Speech Detection (2019)

data:
  finer_classes: true

text:
  unescape_html: true
  drop_urls: true
  lowercase: true

encoder:
  default_sources: [pretrained/hashtags]
  dropout: 0.3

head:
  type: pooled
  dropout: 0.3

features:
  unigrams: 600
  bigrams: 300

output:
  tune_threshold: true

training:
  epochs: 5
  batch_size: 32
  learning_rate: 2.0e-3
  pretrained_learning_rate: 5.0e-4
  weight_decay: 0.0
  class_weight_power: 0.0

paper:
  text:
    train_on_first_window: true
  data:
    protocol: mitre
