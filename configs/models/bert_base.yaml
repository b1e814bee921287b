description: BERT-base, fine-tuned on raw text under a softmax layer (Zhou's BERT)
citation: >-
  Zhou et al. (2020),
  Deep Learning Based Fusion Approach for Hate Speech Detection

text:
  max_length: 64

encoder:
  default_sources: [bert-base, minilm]

training:
  epochs: 3
  batch_size: 32
  learning_rate: 2.0e-5
  class_weight_power: 0.5

paper:
  text:
    train_on_first_window: true
  data:
    protocol: zhou
  training:
    class_weight_power: 0.0
    monitor: accuracy
