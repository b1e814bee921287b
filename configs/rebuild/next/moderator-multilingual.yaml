description: >-
  A moderator of comments in many languages, which downloads xlm-roberta-base on first use.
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
  # From here on it learns real comments, six more languages, written texts and two more attributes.
  # DynaHate and GAHD stay a fifth of the rows, since they teach most of what it knows of hate.
  - rows: {
      dynahate: 11000, mhs: 1000, hatemoji: 400, edos: 600, davidson/offensive: 300, jigsaw: 1500,
      implicit-hate: 1000, ghc: 1300, cad: 1300, hatexplain: 600, convabuse: 300, sbic: 900,
      cssrs: 500, toxic-spans: 300, wikitalk: 350, cmv: 250, goemotions: 600,
      gahd: 1500, germeval2018: 900, told-br: 1100, offenseval-tr: 4200, cold: 3600, kmhas: 4000,
      uli: 1400, arabic-comments: 1300, mlma-ar: 300, toxifrench: 1100, mlma-fr: 200,
    }
    order: 2
    written: &written {
      veiled_threats: 300, implied_threats: 300, plain_threats: 350, game_talk: 250,
      urging_suicide: 120, distress: 450, brief_distress: 500, support: 100, insults: 300,
      denials: 150, swearing: 80, quotations: 200, more_quotations: 200, dialect: 120,
      reclaimed: 100, slogans: 170, chat: 170, code: 60, names: 240, medical: 100, idioms: 200,
      colours: 150, odd_words: 350, friendly_mentions: 200, menaces: 350, terse_attacks: 200,
      backed_quotations: 150, board_games: 120, lookalikes: 220, armed_threats: 200,
      chat_urgings: 220, taunts: 100, self_loathing: 180, stock_threats: 400, stock_distress: 250,
      "*/threats": 170, "*/distress": 120, "*/insults": 60, "*/quotations": 42,
      # These kinds have no hateful twins. Each text is used about once, or the model could learn
      # that talk of a group is always harmless in a language that has no dataset.
      "*/friendly_mentions": 60, "*/counter_speech": 44, "*/names": 30, "*/chat": 30,
    }
    attribute_teacher: hf://unitary/toxic-bert
    # The teacher reads only English. People labelled the attributes of jigsaw.
    scored: &scored {
      dynahate: 1000, mhs: 400, edos: 600, davidson/offensive: 300, ghc: 400, cad: 400,
      toxic-spans: 300, wikitalk: 350, cmv: 150, goemotions: 600,
    }
    attribute_weights: &weights {
      toxicity: 0.6, insult: 0.3, threat: 0.8, self_harm: 0.6, sexual_explicit: 0.4,
    }
    harmless: &harmless {
      told-br: 250, germeval2018: 400, offenseval-tr: 700, cold: 700, uli: 350,
      arabic-comments: 400, mlma-ar: 60, toxifrench: 150, mlma-fr: 40,
    }
    mined: {cmv: 800, wikitalk: 150, goemotions: 150}
    searched: {cmv: 3500, wikitalk: 1200, goemotions: 2500}
    composed: &composed {
      surrounded: 300, surrounded_written: 250, quoted: 200, mention: 300, question: 80,
      at_things: 250, at_people: 200, at_reader: 100,
    }
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      # A slogan or a reclaimed word means something else when another group is swapped in.
      noise.identity_swaps: 0.15
      training.precision: float32
      training.seed: 5
      # With 8.0e-4 and 3.5e-4, training ended with one score for every text in Arabic script.
      training.learning_rate: 4.0e-4
      training.lora_learning_rate: 2.0e-4
  # The last stage takes other rows of the same sets, and the false alarms of the stage before. It
  # mines none from cold or uli, whose highest-scoring civil rows are often mislabelled.
  - rows: {
      dynahate: 11000, mhs: 1000, hatemoji: 400, edos: 600, davidson/offensive: 300, jigsaw: 1500,
      implicit-hate: 1000, ghc: 1300, cad: 1300, hatexplain: 600, convabuse: 300, sbic: 900,
      cssrs: 500, toxic-spans: 300, wikitalk: 350, cmv: 250, goemotions: 600,
      gahd: 2000, germeval2018: 900, told-br: 1100, offenseval-tr: 4200, cold: 3600, kmhas: 4000,
      uli: 1200, arabic-comments: 1000, toxifrench: 800,
    }
    order: 1
    written: *written
    attribute_teacher: hf://unitary/toxic-bert
    scored: *scored
    attribute_weights: *weights
    harmless: *harmless
    mined: {cmv: 600, wikitalk: 100, goemotions: 150, told-br: 60, offenseval-tr: 80}
    searched: {cmv: 3500, wikitalk: 1200, goemotions: 2500, told-br: 1500, offenseval-tr: 2000}
    composed: *composed
    averaged: true
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      noise.identity_swaps: 0.15
      training.precision: float32
      training.seed: 6
      training.learning_rate: 3.0e-4
      training.lora_learning_rate: 1.5e-4

adapting:
  noise.identity_swaps: 0
  training.batch_size: 16
  training.precision: float32

goal: {review_budget: 0.023, hate_share: 0.01}
attribute_goals:
  threat: {hate_share: 0.001}
  # A missed cry for help costs far more than a false alarm, so it gets a budget and not 0.5.
  self_harm: {review_budget: 0.006, hate_share: 0.001}
  sexual_explicit: {hate_share: 0.005}
peer: hf://unitary/toxic-bert
# The MLMA sets are not measured on, since their raters often erred. GAHD has no real comments.
languages:
  es: [jigsaw-multilingual/es, hateval-es]
  de: [germeval2018]
  pt: [told-br, fortuna-pt]
  it: [jigsaw-multilingual/it, sanguinetti-it]
  fr: [toxifrench]
  nl: []
  pl: []
  tr: [offenseval-tr, jigsaw-multilingual/tr]
  zh: [cold]
  ko: [kmhas]
  ar: [arabic-comments]
  hi: [uli, hasoc-hi]
sampled: {
  dynahate: 1000, mhs: 500, cad: 1000, ghc: 1000, implicit-hate: 600, hatexplain: 500,
  davidson: 1000, jigsaw-multilingual: 600, germeval2018: 800, told-br: 800, fortuna-pt: 500,
  sanguinetti-it: 500, offenseval-tr: 1500, cold: 1500, kmhas: 1500, uli: 800, hasoc-hi: 500,
}

provenance: >-
  It is a low-rank adapter on FacebookAI/xlm-roberta-base (MIT), trained on the datasets below. It
  saw no Spanish, Italian, Dutch or Polish dataset: what it knows of those comes from the encoder and
  from written texts. Its targets for the attributes are people's labels where a dataset has them.
  Most other English ones are model-labelled, by unitary/toxic-bert (Apache 2.0). Where a dataset
  says only that a text is offensive, model-written lists of words chose which texts also count as
  insults or as hate. Ordinary comments have no label for hate, self-harm or sexual text, and count
  as harmless unless a teacher, their own labels or their words cast doubt on it. The examples of
  self-harm from cssrs were picked by their words, among the posts of writers at risk. Threats,
  distress, insults, quotations, names, friendly talk of groups and their harmless twins were also
  written for it in thirteen languages: these are model-written and model-labelled. So are the
  phrases with which quoted replies, long comments and mentions of groups were composed from the
  datasets' rows. Its fourth and fifth stages learnt short English rows put into Arabic and Hindi
  word by word, with a model-written glossary. Hindi in Latin letters was added then because
  HateCheck's Hindi is written so, which makes that figure less than blind. It tells languages apart
  with a part of py3langid's model (BSD). DynaHate's repository has no licence file, and a copy
  rebuilt from Röttger et al.'s samples stood in for its authors' file. The files of cad, ghc,
  implicit-hate, hatexplain, jigsaw, sbic and offenseval-tr are other people's copies, whose licences
  are known at second hand.
limits:
  - >-
    Its accuracy differs much between languages, and it does not know many local slurs. Read your
    language's row above, and calibrate it on your own comments.
  - >-
    Dutch and Polish were measured on no real comments, so their false alarms on a site are unknown.
  - >-
    Outside English, threat and self_harm were learnt and measured on model-written texts alone, and
    sexual_explicit on none. A low score does not show that a writer is safe.
  - >-
    It cannot tell that a text is Hindi in Latin letters, and so gives it another language or marks
    it as unreadable. Such a text does not get the shifts of Hindi.
  - >-
    It does not undo disguised spellings, since a dictionary would spoil the words of other languages.
  - >-
    One sentence in a language that it lacks may pass unmarked inside a longer comment.
  - >-
    Of all dialects, it was measured on African-American English alone, and it was not measured on
    Arabic in Latin letters. Have a person review what it flags.
