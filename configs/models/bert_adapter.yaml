description: BERT on raw text under the annotation constraint adapter (MITRE)
citation: >-
  MITRE at SemEval-2019 Task 5: Transfer Learning for Multilingual Hate Speech Detection (2019)

data:
  finer_classes: true

encoder:
  default_sources: [minilm]

output:
  type: adapter
  tune_threshold: true

training:
  epochs: 3
  learning_rate: 1.0e-4
  class_weight_power: 0.0

paper:
  text:
    train_on_first_window: true
  data:
    protocol: mitre
  encoder:
    default_sources: [bert-large]
  training:
    learning_rate: 2.0e-5
