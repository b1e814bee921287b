description: A frozen DeepMoji under three dense layers and the constraint adapter (MITRE)
citation: >-
  MITRE at SemEval-2019 Task 5: Transfer Learning for Multilingual Hate Speech Detection (2019)

data:
  finer_classes: true

text:
  unescape_html: true
  lowercase: true

encoder:
  default_sources: [deepmoji, pretrained/emoji]
  frozen: true
  dropout: 0.0

head:
  type: pooled
  input_dropout: 0.75
  dense_units: [512, 256, 128]
  dropout: 0.0

output:
  type: adapter
  tune_threshold: true

training:
  epochs: 8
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
