description: The mean of a frozen ELMo's mixed layers under a dense layer of 256 (Zhou's ELMo)
citation: >-
  Zhou et al. (2020),
  Deep Learning Based Fusion Approach for Hate Speech Detection

encoder:
  default_sources: [https://tfhub.dev/google/elmo/3, elmo-small, pretrained/elmo]
  frozen: true

head:
  type: pooled
  dense_units: [256]

training:
  epochs: 8
  batch_size: 32
  learning_rate: 1.0e-3
  # For encoder.frozen=false.
  pretrained_learning_rate: 1.0e-4
  weight_decay: 0.0
  class_weight_power: 0.5

paper:
  text:
    train_on_first_window: true
  data:
    protocol: zhou
  training:
    class_weight_power: 0.0
    monitor: accuracy
