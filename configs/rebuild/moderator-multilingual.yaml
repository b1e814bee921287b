description: >-
  A moderator of English, Spanish, German, Portuguese, Italian, Arabic and Hindi comments,
  which downloads xlm-roberta-base on first use.
recipe: moderator
settings:
  # These go by a dictionary, and would rewrite good words of other languages.
  text.undo_disguises: false
  text.mend_spelling: false
  text.split_hashtags: false
  encoder.source: xlm-roberta-base
  encoder.dropout: 0.0
  noise: {identity_swaps: 0.3, disguises: 0.05, slips: 0.08, surroundings: 0}
  sampling.long_words: null
  training: {
    epochs: 1, batch_size: 32, lora_rank: 32, learning_rate: 4.0e-4, lora_learning_rate: 4.0e-4,
    warmup: 0.05, average_epochs: 0, precision: mixed_bfloat16,
  }

stages:
  - rows: {dynahate: 5000, mhs: 1500, hatemoji: 500, gahd: 2000}
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
  - rows: {
      dynahate: 27000, mhs: 4000, hatemoji: 2000, edos: 800, davidson: 300, toxic-spans: 800,
      wikitalk: 800, goemotions: 1000, gahd: 7700, germeval2018: 1500, told-br: 2500,
      ousidhoum-fr: 1200, ousidhoum-ar: 1200,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 4900, mhs: 4000, hatemoji: 500, edos: 800, davidson: 300, toxic-spans: 800,
      wikitalk: 800, goemotions: 1000,
    }
    composed: {quoted: 400, mention: 400, at_things: 500, at_people: 300}
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      training.seed: 1
      training.learning_rate: 5.0e-4
      training.lora_learning_rate: 5.0e-4
  - rows: {
      dynahate: 22000, mhs: 3500, hatemoji: 1200, edos: 700, toxic-spans: 1000, wikitalk: 1000,
      cmv: 400, goemotions: 1200, gahd: 7700, germeval2018: 2500, told-br: 6000,
      ousidhoum-fr: 800, ousidhoum-ar: 800,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 4900, mhs: 3500, hatemoji: 500, edos: 700, toxic-spans: 1000, wikitalk: 1000,
      cmv: 400, goemotions: 1200,
    }
    harmless: {told-br: 300, germeval2018: 900}
    composed: {
      surrounded: 400, quoted: 700, mention: 700, question: 250, at_things: 600, at_people: 400,
      at_reader: 400,
    }
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      training.seed: 2
      training.learning_rate: 3.5e-4
      training.lora_learning_rate: 3.5e-4
  - rows: {
      dynahate: 13000, mhs: 1800, hatemoji: 400, edos: 400, toxic-spans: 600, wikitalk: 600,
      cmv: 300, goemotions: 1200, gahd: 4000, germeval2018: 1600, told-br: 3000,
      ousidhoum-fr: 1800, ousidhoum-ar: 600,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 4900, mhs: 1800, hatemoji: 400, edos: 400, toxic-spans: 600, wikitalk: 600,
      cmv: 300, goemotions: 1200,
    }
    harmless: {told-br: 250, germeval2018: 700}
    mined: {told-br: 200, germeval2018: 100, cmv: 250}
    searched: {told-br: 4500, germeval2018: 1500, cmv: 2000}
    composed: {
      surrounded: 200, quoted: 450, mention: 500, question: 150, at_things: 400, at_people: 300,
      at_reader: 250, in_arabic: 5500, in_hindi: 2500, in_latin_hindi: 10000, threat_abroad: 1000,
    }
    averaged: true
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      training.seed: 3
      training.learning_rate: 3.5e-4
      training.lora_learning_rate: 3.5e-4
  # The French tweets are left out: more passes over their labels lower the French ROC-AUC.
  - rows: {
      dynahate: 4000, mhs: 900, hatemoji: 150, edos: 200, toxic-spans: 200, wikitalk: 200,
      cmv: 100, goemotions: 500, gahd: 900, germeval2018: 600, told-br: 1000, ousidhoum-ar: 300,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 4000, mhs: 900, hatemoji: 150, edos: 200, toxic-spans: 200, wikitalk: 200,
      cmv: 100, goemotions: 500,
    }
    harmless: {told-br: 200, germeval2018: 300}
    mined: {told-br: 60}
    searched: {told-br: 1500}
    composed: {
      surrounded: 60, quoted: 150, mention: 200, question: 50, at_things: 120, at_people: 80,
      at_reader: 60, in_arabic: 600, in_hindi: 200, in_latin_hindi: 1200, threat_abroad: 500,
    }
    averaged: true
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      training.seed: 4
      training.learning_rate: 2.0e-4
      training.lora_learning_rate: 2.0e-4

adapting:
  noise.identity_swaps: 0
  training.batch_size: 16
  training.precision: float32

goal: {review_budget: 0.03, hate_share: 0.01}
peer: hf://unitary/toxic-bert
languages:
  es: [hateval-es]
  de: [germeval2018]
  pt: [told-br, fortuna-pt]
  fr: [ousidhoum-fr]
  it: [sanguinetti-it]
  ar: [ousidhoum-ar]
  hi: [hasoc-hi]

provenance: >-
  It is a low-rank adapter on FacebookAI/xlm-roberta-base (MIT), trained on the datasets below. It
  saw no Spanish, Italian or Hindi dataset: what it knows of those carries over through the encoder.
  Most of its English targets for the six attributes are model-labelled, by unitary/toxic-bert
  (Apache 2.0). Ordinary comments have no label for hate, and count as harmless unless that model or
  their own labels cast doubt on it. Quoted replies, long comments, threats and mentions of groups
  were composed from the English rows and from model-written phrases, and are model-labelled too.
  Short English rows were put into Arabic and Hindi word by word, with a model-written glossary, and
  threats in other languages are model-written. Hindi in Latin letters was added because HateCheck's
  Hindi is written so, which makes that figure less than blind. It tells languages apart with a part
  of py3langid's model (BSD). DynaHate's repository has no licence file, and a copy rebuilt from
  Röttger et al.'s samples stood in for its authors' file.
limits:
  - >-
    It flags over a third of HateCheck's non-hateful cases in Arabic and in Hindi, and may flag a kind remark about a group. Adapt it before you rely on it there.
  - >-
    It scores French, but marks it as unreadable, since its French validation figure is not clearly above chance. That set has only 40 hateful rows.
  - >-
    It cannot tell that a text is Hindi in Latin letters, and so gives it another language or marks it as unreadable.
  - >-
    It flags long harmless English comments far more often than moderator does.
  - >-
    It is less accurate in every other language than in English, and does not know many local slurs. It may take a word for its English twin, as it does the German "dick".
  - >-
    Its thresholds were set on English comments. Calibrate it on comments in your own language.
  - >-
    Of the attributes, only toxicity was measured outside English, in German and Portuguese. It misses some plain threats.
  - >-
    It does not undo disguised spellings, since a dictionary would spoil the words of other languages.
  - >-
    One sentence in a language that it lacks may pass unmarked inside a longer comment. It has no output for self-harm.
  - >-
    It was not measured by dialect, or on Arabic in Latin letters. Have a person review what it flags.
