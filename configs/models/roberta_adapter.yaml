description: A low-rank adapter on RoBERTa, which trains on a CPU and stores a few megabytes
citation: Hu et al. (2021), LoRA, on Liu et al. (2019), RoBERTa

text:
  drop_markup: true
  unescape_html: true
  max_length: 128

encoder:
  default_sources: [roberta-base]

head:
  type: pooled

sampling:
  sorted_batches: 8

training:
  epochs: 2
  batch_size: 32
  lora_rank: 8
  learning_rate: 5.0e-4
  class_weight_power: 0.5
  warmup: 0.06
