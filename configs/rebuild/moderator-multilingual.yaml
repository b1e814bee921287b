description: A moderator of comments in several languages, which downloads its base on first use.
recipe: moderator
settings:
  # These go by a dictionary, and would rewrite good words of other languages.
  text.undo_disguises: false
  text.mend_spelling: false
  text.split_hashtags: false
  encoder.source: minilm-multilingual
  encoder.dropout: 0.0
  noise: {identity_swaps: 0.3, disguises: 0.05, slips: 0.08, surroundings: 0}
  sampling.long_words: null
  training: {
    epochs: 1, batch_size: 32, lora_rank: 48, learning_rate: 5.0e-4, lora_learning_rate: 5.0e-4,
    warmup: 0.05, average_epochs: 0,
  }

stages:
  - rows: {dynahate: 26000, mhs: 5000, hatemoji: 4700, gahd: 7700}
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}

adapting:
  training.batch_size: 16

goal: {review_budget: 0.03, hate_share: 0.01}
peer: hf://unitary/toxic-bert
languages:
  es: {validation: hateval-es}
  de: {validation: gahd, ordinary: germeval2018}
  pt: {validation: fortuna-pt, ordinary: told-br}
  fr: {validation: ousidhoum-fr}
  it: {validation: sanguinetti-it}
  ar: {validation: ousidhoum-ar}
  hi: {validation: hasoc-hi}

provenance: >-
  It is a low-rank adapter on sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 (Apache 2.0),
  trained on the datasets below.
