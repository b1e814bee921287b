description: Kim's TextCNN over words, with embeddings of 128 and filters of 3, 4 and 5 (Zhou's CNN0)
citation: >-
  Zhou et al. (2020),
  Deep Learning Based Fusion Approach for Hate Speech Detection

text:
  lowercase: true

encoder:
  default_sources: [words]
  width: 128
  dropout: 0.0

head:
  type: text_cnn
  filters: 128
  kernel_sizes: [3, 4, 5]
  dropout: 0.5

training:
  epochs: 8
  batch_size: 64
  learning_rate: 1.0e-3
  # For a BERT or an ELMo in place of the words.
  pretrained_learning_rate: 5.0e-5
  weight_decay: 0.0
  class_weight_power: 0.5
  patience: 3

paper:
  text:
    train_on_first_window: true
  data:
    protocol: zhou
  training:
    epochs: 20
    learning_rate: 1.0e-3
    warmup: 0.0
    schedule: constant
    class_weight_power: 0.0
    monitor: accuracy
    folds: 10
