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
  # This stage adds real comments, six more languages, written texts and two more attributes.
  # DynaHate and GAHD stay over a quarter of the rows, since they teach it the most about hate.
  - rows: {
      dynahate: 14000, mhs: 900, hatemoji: 400, edos: 500, davidson/offensive: 250, jigsaw: 1300,
      implicit-hate: 700, ghc: 1000, cad: 1000, hatexplain: 400, convabuse: 200, sbic: 700,
      cssrs: 500, toxic-spans: 250, wikitalk: 350, cmv: 250, goemotions: 600,
      gahd: 5500, germeval2018: 800, told-br: 1000, offenseval-tr: 7500, cold: 4000, kmhas: 5500,
      uli: 1100, arabic-comments: 1200, toxifrench: 1000,
    }
    order: 2
    written: {
      veiled_threats: 300, implied_threats: 300, plain_threats: 350, game_talk: 250,
      urging_suicide: 120, distress: 450, brief_distress: 500, support: 100, insults: 300,
      denials: 150, swearing: 80, quotations: 200, more_quotations: 200, dialect: 120,
      reclaimed: 100, slogans: 300, chat: 300, code: 60, names: 340, medical: 90, idioms: 180,
      colours: 140, odd_words: 400, friendly_mentions: 180, menaces: 300, terse_attacks: 200,
      backed_quotations: 220, board_games: 100, lookalikes: 200, armed_threats: 200,
      chat_urgings: 220, taunts: 100, self_loathing: 180, stock_threats: 400, stock_distress: 250,
      "*/threats": 190, "*/distress": 120, "*/insults": 70, "*/quotations": 32,
      # These kinds have no hateful twins. Each text is used once at most, or the model could learn
      # that talk of a group is always harmless in a language that has no dataset.
      "*/friendly_mentions": 40, "*/counter_speech": 30, "*/names": 25, "*/chat": 28,
    }
    attribute_teacher: hf://unitary/toxic-bert
    # The teacher reads only English. People labelled the attributes of jigsaw.
    scored: {
      dynahate: 900, mhs: 350, edos: 500, davidson/offensive: 250, ghc: 300, cad: 300,
      toxic-spans: 250, wikitalk: 350, cmv: 120, goemotions: 600,
    }
    attribute_weights: {
      toxicity: 0.6, insult: 0.3, threat: 0.8, self_harm: 0.6, sexual_explicit: 0.4,
    }
    harmless: {
      told-br: 200, germeval2018: 300, offenseval-tr: 400, cold: 600, uli: 220,
      arabic-comments: 280, toxifrench: 110,
    }
    mined: {cmv: 700, wikitalk: 100, goemotions: 150}
    searched: {cmv: 2200, wikitalk: 600, goemotions: 1500}
    # No set has attacks on groups in Arabic, or in Hindi in Latin letters. So it also replays some
    # word-by-word translations, or it would forget them.
    composed: {
      surrounded: 330, surrounded_written: 240, quoted: 220, mention: 280, question: 80,
      at_things: 240, at_people: 200, at_reader: 100, in_arabic: 2200, in_latin_hindi: 3000,
    }
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      # A slogan or a reclaimed word means something else when another group is swapped in.
      noise.identity_swaps: 0.15
      training.precision: float32
      training.seed: 5
      # At a rate of 8.0e-4, every text in Arabic script ends with the same score.
      training.learning_rate: 3.0e-4
      training.lora_learning_rate: 3.0e-4
  # This stage aims at the false alarms that were left: slogans that name a group, long comments
  # and Arabic. It has few harmless Turkish rows, since hate scores there were all too low.
  - rows: {
      dynahate: 4200, mhs: 250, hatemoji: 150, edos: 120, jigsaw: 350, implicit-hate: 150,
      ghc: 250, cad: 250, sbic: 170, cssrs: 120, wikitalk: 120, cmv: 120, goemotions: 150,
      gahd: 1300, germeval2018: 220, told-br: 280, offenseval-tr: 1500, cold: 600, kmhas: 900,
      uli: 300, arabic-comments: 450, toxifrench: 300,
    }
    order: 3
    written: {
      campaigns: 450, slogans: 150, friendly_mentions: 80, names: 80, chat: 60, odd_words: 80,
      veiled_threats: 80, implied_threats: 80, plain_threats: 80, game_talk: 70, menaces: 80,
      terse_attacks: 50, armed_threats: 60, stock_threats: 100, chat_urgings: 50, distress: 110,
      brief_distress: 120, stock_distress: 60, insults: 80, quotations: 60, more_quotations: 70,
      backed_quotations: 70, dialect: 40, reclaimed: 30, idioms: 40, colours: 40,
      "*/threats": 50, "*/distress": 30, "*/insults": 20, "*/quotations": 8,
      "*/friendly_mentions": 6, "*/counter_speech": 5, "*/names": 6, "*/chat": 6,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {dynahate: 250, mhs: 100, edos: 120, wikitalk: 120, cmv: 40, goemotions: 150}
    attribute_weights: {
      toxicity: 0.6, insult: 0.3, threat: 0.8, self_harm: 0.6, sexual_explicit: 0.4,
    }
    harmless: {
      told-br: 50, germeval2018: 80, offenseval-tr: 20, cold: 80, uli: 60, arabic-comments: 200,
      toxifrench: 30,
    }
    mined: {cmv: 250}
    searched: {cmv: 900}
    composed: {
      surrounded: 90, surrounded_written: 60, quoted: 70, mention: 80, question: 20,
      at_things: 60, at_people: 50, at_reader: 30, in_arabic: 550, in_latin_hindi: 750,
    }
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      noise.identity_swaps: 0.15
      training.precision: float32
      training.seed: 6
      training.learning_rate: 1.5e-4
      training.lora_learning_rate: 1.5e-4
  # Without Davidson's tweets, the model takes rude talk in African-American English for hate.
  - rows: {
      davidson/offensive: 800, dynahate: 1400, mhs: 80, hatemoji: 50, edos: 40, jigsaw: 150,
      implicit-hate: 60, ghc: 100, cad: 80, sbic: 60, cssrs: 40, wikitalk: 40, cmv: 40,
      goemotions: 50, gahd: 400, germeval2018: 80, told-br: 100, offenseval-tr: 450, cold: 200,
      kmhas: 280, uli: 100, arabic-comments: 130, toxifrench: 90,
    }
    order: 4
    written: {
      dialect: 120, reclaimed: 100, campaigns: 150, slogans: 50, friendly_mentions: 30, names: 30,
      implied_threats: 40, plain_threats: 40, game_talk: 30, stock_threats: 40, distress: 40,
      brief_distress: 40, insults: 30, quotations: 30, more_quotations: 30,
      "*/threats": 16, "*/distress": 10, "*/insults": 6, "*/friendly_mentions": 2, "*/names": 2,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {dynahate: 80, davidson/offensive: 150, edos: 40, wikitalk: 40, goemotions: 50}
    attribute_weights: {
      toxicity: 0.6, insult: 0.3, threat: 0.8, self_harm: 0.6, sexual_explicit: 0.4,
    }
    harmless: {told-br: 15, germeval2018: 25, cold: 25, uli: 20, arabic-comments: 55}
    mined: {cmv: 70}
    searched: {cmv: 250}
    composed: {
      surrounded: 30, quoted: 20, mention: 30, at_things: 20, at_people: 20, in_arabic: 170,
      in_latin_hindi: 230,
    }
    # By itself, this stage also lets real hate with slurs pass.
    averaged: true
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      noise.identity_swaps: 0.15
      training.precision: float32
      training.seed: 7
      training.learning_rate: 1.0e-4
      training.lora_learning_rate: 1.0e-4
  # This stage teaches attacks on groups in every language, with fluent texts in place of the
  # word-by-word translations. The languages that have no dataset of such attacks get the most.
  - rows: {
      dynahate: 6000, davidson/offensive: 1100, mhs: 250, hatemoji: 150, edos: 120, jigsaw: 350,
      implicit-hate: 150, ghc: 250, cad: 220, sbic: 170, cssrs: 110, wikitalk: 100, cmv: 80,
      goemotions: 150, gahd: 1700, germeval2018: 220, told-br: 280, offenseval-tr: 1400, cold: 600,
      kmhas: 800, uli: 300, arabic-comments: 400, toxifrench: 280,
    }
    order: 5
    written: {
      campaigns: 450, slogans: 200, friendly_mentions: 80, names: 120, chat: 80, odd_words: 80,
      veiled_threats: 80, implied_threats: 80, plain_threats: 80, game_talk: 70, menaces: 80,
      terse_attacks: 50, armed_threats: 60, stock_threats: 100, chat_urgings: 50, distress: 110,
      brief_distress: 120, stock_distress: 60, insults: 80, quotations: 60, more_quotations: 70,
      backed_quotations: 70, dialect: 120, reclaimed: 80, idioms: 40, colours: 40,
      "*/attacks": 520, ar/attacks: 1100, hi/attacks: 1200, pl/attacks: 870, fr/attacks: 780,
      nl/attacks: 730, tr/attacks: 350, de/attacks: 200, ko/attacks: 200,
      "*/brief_attacks": 480, ar/brief_attacks: 1100, hi/brief_attacks: 1300,
      pl/brief_attacks: 840, fr/brief_attacks: 590, nl/brief_attacks: 590,
      "*/debate": 115, "*/threats": 70, "*/distress": 40, "*/insults": 25, "*/quotations": 8,
      "*/friendly_mentions": 30, "*/counter_speech": 20, "*/names": 15, "*/chat": 15,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 250, davidson/offensive: 150, mhs: 100, edos: 120, wikitalk: 100, cmv: 40,
      goemotions: 150,
    }
    attribute_weights: {
      toxicity: 0.6, insult: 0.3, threat: 0.8, self_harm: 0.6, sexual_explicit: 0.4,
    }
    harmless: {
      told-br: 60, germeval2018: 100, offenseval-tr: 30, cold: 110, uli: 80, arabic-comments: 200,
      toxifrench: 50,
    }
    mined: {cmv: 250}
    searched: {cmv: 900}
    composed: {
      surrounded: 90, surrounded_written: 60, quoted: 90, mention: 100, question: 20,
      at_things: 80, at_people: 60, at_reader: 30,
    }
    # By itself, this stage lowers the ROC-AUC of toxicity on real comments.
    averaged: true
    settings:
      text.train_on_first_window: true
      sampling.source_shares: {mhs: 1}
      noise.identity_swaps: 0.15
      training.precision: float32
      training.seed: 8
      training.learning_rate: 2.5e-4
      training.lora_learning_rate: 2.5e-4

# Probes on this encoder let out few ordinary comments, and some real talk of self-harm among them.
early_exits: false

adapting:
  noise.identity_swaps: 0
  training.batch_size: 16
  training.precision: float32

goal: {review_budget: 0.027, hate_share: 0.01}
attribute_goals:
  # A missed threat or cry for help costs far more than a false alarm, so each gets a budget.
  threat: {review_budget: 0.009, hate_share: 0.001}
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
  dynahate: 600, mhs: 300, hatemoji: 300, cad: 600, ghc: 600, implicit-hate: 300, hatexplain: 300,
  davidson: 600, wikitalk: 800, cmv: 500, goemotions: 2000, jigsaw-multilingual: 250,
  germeval2018: 400, told-br: 400, fortuna-pt: 300, sanguinetti-it: 300, offenseval-tr: 800,
  cold: 600, kmhas: 800, uli: 400, hasoc-hi: 300,
}

provenance: >-
  It is a low-rank adapter on FacebookAI/xlm-roberta-base (MIT), trained on the datasets below. It
  saw no Spanish, Italian, Dutch or Polish dataset: what it knows of those comes from the encoder
  and from written texts. Its targets for the attributes are people's labels where a dataset has
  them. Most other English ones are model-labelled, by unitary/toxic-bert (Apache 2.0). Where a
  dataset says only that a text is offensive, model-written lists of words chose which texts also
  count as insults or as hate. Ordinary comments have no label for hate, self-harm or sexual text,
  and count as harmless unless a teacher, their own labels or their words cast doubt on it. The
  examples of self-harm from cssrs were picked by their words, among the posts of writers at risk.
  Threats, distress, insults, quotations, names, attacks on groups, friendly talk of groups and
  harmless twins were also written for it in thirteen languages: these are model-written and
  model-labelled. So are the phrases with which quoted replies, long comments and mentions of groups
  were composed from the datasets' rows. Its stages 4 to 8 also learnt short English rows put into
  Arabic and Hindi word by word, with a model-written glossary. Its HateCheck figures are less than
  blind: Hindi in Latin letters was added because HateCheck's Hindi is written so, and the attacks
  because earlier weights missed many of its hateful cases. It tells languages apart with a part
  of py3langid's model (BSD). DynaHate's repository has no licence file, and a copy rebuilt from
  Röttger et al.'s samples stood in for its authors' file. The files of cad, ghc, implicit-hate,
  hatexplain, jigsaw, sbic and offenseval-tr are other people's copies, whose licences are known at
  second hand.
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
    It does not undo disguised spellings, since a dictionary would spoil the words of other
    languages.
  - >-
    One sentence in a language that it lacks may pass unmarked inside a longer comment.
  - >-
    Of all dialects, it was measured on African-American English alone, and it was not measured on
    Arabic in Latin letters. Have a person review what it flags.
