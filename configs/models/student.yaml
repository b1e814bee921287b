description: A bert-tiny, which 'hatekeras distill' teaches to answer as a larger model does
citation: Hinton, Vinyals and Dean (2015), Distilling the Knowledge in a Neural Network

# A student takes its cleaning steps from its teacher. These are for an ensemble's.
text:
  drop_markup: true
  unescape_html: true
  drop_urls: true
  drop_mentions: true
  name_emoji: true
  lowercase: true
  max_length: 96

encoder:
  default_sources: [bert-tiny]
  # It has too little room to overfit its teacher, and dropout lowers its validation figures.
  dropout: 0.0

head:
  type: pooled
  dropout: 0.0

sampling:
  sorted_batches: 8

training:
  epochs: 3
  average_epochs: 0.5
  batch_size: 128
  learning_rate: 6.0e-4
  warmup: 0.05
