description: A moderator of English comments, which reads emoji and undoes disguises

data:
  default_sources: [dynahate, mhs, hatemoji]

text:
  drop_markup: true
  unescape_html: true
  drop_urls: true
  undo_disguises: true
  drop_mentions: true
  mend_spelling: true
  name_emoji: true
  split_hashtags: true
  lowercase: true
  max_length: 96
  detect_language: true

encoder:
  default_sources: [minilm]

head:
  type: pooled

# Time goes by tokens, and is best spent on the short, hard texts.
sampling:
  source_shares: {mhs: 0.4}
  long_words: 16
  sorted_batches: 8

noise:
  identity_swaps: 0.4
  disguises: 0.05
  slips: 0.1
  surroundings: 0.02

training:
  epochs: 5
  average_epochs: 0.75
  batch_size: 32
  learning_rate: 1.2e-4
  warmup: 0.06
  monitor: source_macro_f1
  patience: 5
