description: A small, fast moderator of English comments, which needs no network.
recipe: moderator
settings:
  noise.surroundings: 0
  sampling.long_words: null

stages:
  - rows: {
      dynahate: 31000, mhs: 14000, hatemoji: 4700, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 5000, goemotions: 8000,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 5000, mhs: 5000, hatemoji: 500, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 1200, goemotions: 4000,
    }
    composed: {surrounded: 7000, quoted: 3000, mention: 4000, at_things: 2400, at_people: 1400}
    settings:
      # Each epoch takes the next part of these.
      sampling.source_shares: {
        mhs: 0.5, edos: 0.75, toxic-spans: 0.75, wikitalk: 0.6, cmv: 0.5, goemotions: 0.5,
        surrounded: 0.5, quoted: 0.5, mention: 0.5, at_things: 0.5, at_people: 0.5,
      }
      encoder.dropout: 0.0
      training.epochs: 2
      training.batch_size: 48
      training.learning_rate: 1.6e-4
      training.average_epochs: 0.15
  - rows: {
      dynahate: 24000, mhs: 14000, hatemoji: 4700, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 5000, goemotions: 8000,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 5000, mhs: 5000, hatemoji: 500, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 1200, goemotions: 4000,
    }
    mined: {cmv: 900}
    composed: {
      surrounded: 6000, quoted: 2400, mention: 2400, question: 1200, at_things: 1800,
      at_people: 1400, at_reader: 1500,
    }
    hate_teacher: moderator-large
    judged: {
      dynahate: 20000, mhs: 7000, hatemoji: 4700, edos: 1500, davidson: 1500, toxic-spans: 1500,
      at_reader: 1500,
    }
    settings:
      sampling.source_shares: {
        dynahate: 0.85, mhs: 0.4, edos: 0.35, davidson: 0.5, toxic-spans: 0.35, wikitalk: 0.25,
        cmv: 0.15, goemotions: 0.25, surrounded: 0.5, quoted: 0.5, mention: 0.5, question: 0.5,
        at_things: 0.5, at_people: 0.5,
      }
      encoder.dropout: 0.0
      training.epochs: 2
      training.seed: 1
      training.batch_size: 48
      training.learning_rate: 1.2e-4
      training.average_epochs: 0.15
  - rows: {
      dynahate: 26000, mhs: 14000, hatemoji: 4700, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 3500, goemotions: 6000, told-br: 100, germeval2018: 100,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 5000, mhs: 5000, hatemoji: 500, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 1200, goemotions: 4000,
    }
    # A harmless text in another language should be held as unreadable, and not as hate.
    mined: {cmv: 1000, told-br: 400, germeval2018: 300}
    searched: {cmv: 5000, told-br: 1500, germeval2018: 1000}
    composed: {
      surrounded: 8000, quoted: 2000, mention: 2000, question: 1000, at_things: 1800,
      at_people: 1400, at_reader: 2000, crossed: 20000, varied: 10000,
    }
    hate_teacher: moderator-large
    judged: {
      dynahate: 20000, mhs: 7000, hatemoji: 4700, edos: 1500, davidson: 1500, toxic-spans: 1500,
      at_reader: 2000, crossed: 20000, varied: 10000,
    }
    averaged: true
    settings:
      sampling.source_shares: {
        dynahate: 0.65, mhs: 0.3, edos: 0.3, davidson: 0.5, toxic-spans: 0.35, wikitalk: 0.25,
        cmv: 0.12, mined: 0.7, goemotions: 0.25, surrounded: 0.5, quoted: 0.5, mention: 0.5,
        question: 0.5, at_things: 0.5, at_people: 0.5, crossed: 0.6, varied: 0.5,
      }
      encoder.dropout: 0.0
      training.epochs: 2
      training.seed: 2
      training.batch_size: 48
      training.learning_rate: 1.2e-4
      training.average_epochs: 0.15
  # From here on it learns every output of moderator-large, mostly on real comments. That model
  # scores a text about as fast as this one trains on it, so it scores only some of the rows.
  - rows: {
      dynahate: 23000, mhs: 2500, hatemoji: 2000, edos: 2500, davidson/offensive: 2200,
      jigsaw: 2500, implicit-hate: 7500, ghc: 6000, cad: 5000, hatexplain: 4000, toxichat: 500,
      convabuse: 500, sbic: 2500, cssrs: 900, toxic-spans: 1000, wikitalk: 1000, cmv: 1000,
      goemotions: 4000,
    }
    order: 1
    written: &written {
      veiled_threats: 800, implied_threats: 900, plain_threats: 900, game_talk: 660,
      urging_suicide: 240, distress: 800, brief_distress: 1000, support: 200, insults: 500,
      denials: 500, swearing: 150, quotations: 400, more_quotations: 450, dialect: 300,
      reclaimed: 200, slogans: 220, chat: 120, code: 120, names: 130, medical: 150, idioms: 550,
      colours: 400, odd_words: 400, friendly_mentions: 400,
    }
    attribute_teacher: moderator-large
    # People labelled the attributes of jigsaw and cssrs, so the teacher is not asked about those.
    scored: {
      dynahate: 8000, mhs: 1500, hatemoji: 500, edos: 2500, davidson/offensive: 2200,
      implicit-hate: 7500, ghc: 6000, cad: 5000, hatexplain: 4000, toxichat: 500, convabuse: 300,
      sbic: 1200, toxic-spans: 1000, wikitalk: 1000, cmv: 400, goemotions: 4000,
    }
    attribute_weights: &weights {threat: 0.8, self_harm: 0.6, sexual_explicit: 0.4}
    composed: {surrounded: 800, quoted: 400, mention: 800, question: 300, at_things: 700, at_people: 500}
    hate_teacher: moderator-large
    # The teacher flags too many long civil comments, so its hate scores for those are not learnt.
    judged: {
      dynahate: 8000, mhs: 1500, hatemoji: 500, edos: 2500, davidson/offensive: 2200,
      implicit-hate: 7500, ghc: 6000, cad: 5000, hatexplain: 4000, toxichat: 500, sbic: 1200,
      toxic-spans: 1000, goemotions: 4000,
    }
    settings:
      sampling.source_shares: {mhs: 1}
      # A slogan or a reclaimed word means something else when another group is swapped in.
      noise.identity_swaps: 0.2
      encoder.dropout: 0.0
      training.epochs: 1
      training.seed: 3
      training.batch_size: 48
      training.learning_rate: 1.4e-4
      training.average_epochs: 0.15
  # Real comments raise the scores of harmless debate too. This stage learns from the civil comments
  # that the stage before finds most hateful.
  - rows: {
      dynahate: 33000, mhs: 1500, hatemoji: 1500, edos: 1200, davidson/offensive: 1000,
      jigsaw: 1500, implicit-hate: 7500, ghc: 3500, cad: 3000, hatexplain: 4000, toxichat: 200,
      convabuse: 300, sbic: 1200, cssrs: 600, toxic-spans: 500, wikitalk: 500, cmv: 200,
      goemotions: 2000,
    }
    order: 1
    written: *written
    attribute_teacher: moderator-large
    scored: {
      dynahate: 7900, mhs: 1400, hatemoji: 450, edos: 1200, davidson/offensive: 1000,
      implicit-hate: 7500, ghc: 3500, cad: 3000, hatexplain: 4000, toxichat: 200, convabuse: 300,
      sbic: 1200, toxic-spans: 500, wikitalk: 500, cmv: 200, goemotions: 2000,
    }
    attribute_weights: *weights
    mined: {cmv: 1200, wikitalk: 400, goemotions: 600}
    searched: {cmv: 6000, wikitalk: 3500, goemotions: 10000}
    composed: {surrounded: 700, quoted: 300, mention: 600, question: 250, at_things: 600, at_people: 400}
    hate_teacher: moderator-large
    judged: {
      dynahate: 7900, mhs: 1400, hatemoji: 450, edos: 1200, davidson/offensive: 1000,
      implicit-hate: 7500, ghc: 3500, cad: 3000, hatexplain: 4000, toxichat: 200, sbic: 1200,
      toxic-spans: 500, goemotions: 2000,
    }
    settings:
      sampling.source_shares: {dynahate: 0.55, mhs: 1, implicit-hate: 0.55, hatexplain: 0.55}
      noise.identity_swaps: 0.2
      encoder.dropout: 0.0
      training.epochs: 1
      training.seed: 4
      training.batch_size: 48
      training.learning_rate: 8.0e-5
      training.average_epochs: 0.15
  # This stage learns from the fifth stage of moderator-large, on another sample of each dataset.
  # It adds veiled and terse threats, and written texts among civil sentences.
  - rows: {
      dynahate: 25000, mhs: 3000, hatemoji: 1500, edos: 1500, davidson/offensive: 1200,
      jigsaw: 1800, implicit-hate: 7000, ghc: 5000, cad: 4500, hatexplain: 4500, toxichat: 200,
      convabuse: 400, sbic: 1800, cssrs: 600, toxic-spans: 500, wikitalk: 500, cmv: 200,
      goemotions: 2000,
    }
    order: 3
    written:
      <<: *written
      menaces: 1000
      terse_attacks: 450
      backed_quotations: 550
      board_games: 600
      lookalikes: 440
      armed_threats: 600
      chat_urgings: 550
      taunts: 320
      self_loathing: 500
    attribute_teacher: moderator-large
    scored: {
      dynahate: 4000, mhs: 1000, hatemoji: 300, edos: 1500, davidson/offensive: 1200,
      implicit-hate: 4000, ghc: 3500, cad: 3500, hatexplain: 2000, toxichat: 200, convabuse: 200,
      sbic: 600, toxic-spans: 500, wikitalk: 300, goemotions: 2000,
    }
    attribute_weights: *weights
    mined: {cmv: 1200, wikitalk: 400, goemotions: 600}
    searched: {cmv: 6000, wikitalk: 3500, goemotions: 10000}
    composed: {
      surrounded: 700, surrounded_written: 700, surrounded_threat: 1200, quoted: 500, mention: 600,
      question: 250, at_things: 600, at_people: 400,
    }
    hate_teacher: moderator-large
    judged: {
      dynahate: 3900, mhs: 950, hatemoji: 280, edos: 1500, davidson/offensive: 1200,
      implicit-hate: 3950, ghc: 3450, cad: 3450, hatexplain: 1950, toxichat: 200, sbic: 550,
      toxic-spans: 500, goemotions: 2000,
    }
    settings:
      sampling.source_shares: {mhs: 1}
      noise.identity_swaps: 0.2
      encoder.dropout: 0.0
      training.epochs: 1
      training.seed: 5
      training.batch_size: 48
      training.learning_rate: 9.0e-5
      training.average_epochs: 0.15
  # This short stage adds the stock phrases of threats and distress, and more harmless lookalikes.
  - rows: {
      dynahate: 5500, mhs: 600, hatemoji: 300, edos: 500, davidson/offensive: 400, jigsaw: 700,
      implicit-hate: 1200, ghc: 1100, cad: 1100, hatexplain: 700, convabuse: 100, sbic: 600,
      cssrs: 250, toxic-spans: 150, wikitalk: 200, cmv: 50, goemotions: 900,
    }
    order: 3
    averaged: true
    written: {
      stock_threats: 1600, stock_distress: 900, sport_talk: 400, formulas: 230, reassurances: 190,
      veiled_threats: 250, implied_threats: 250, plain_threats: 300, game_talk: 250, menaces: 250,
      terse_attacks: 120, armed_threats: 190, chat_urgings: 130, urging_suicide: 100, taunts: 80,
      distress: 200, brief_distress: 250, self_loathing: 120, support: 80, insults: 200,
      denials: 150, swearing: 50, quotations: 80, more_quotations: 100, backed_quotations: 120,
      dialect: 100, reclaimed: 70, slogans: 100, chat: 100, code: 70, names: 60, medical: 50,
      idioms: 220, colours: 100, board_games: 150, odd_words: 150, lookalikes: 150,
      friendly_mentions: 100,
    }
    attribute_teacher: moderator-large
    scored: &last {
      dynahate: 3900, mhs: 600, hatemoji: 280, edos: 500, davidson/offensive: 400,
      implicit-hate: 1200, ghc: 1100, cad: 1100, hatexplain: 700, sbic: 550, toxic-spans: 150,
      goemotions: 900,
    }
    attribute_weights: *weights
    mined: {cmv: 350, wikitalk: 100, goemotions: 200}
    searched: {cmv: 1500, wikitalk: 800, goemotions: 3000}
    composed: {
      surrounded: 200, surrounded_written: 150, surrounded_threat: 450, quoted: 120, mention: 150,
      question: 60, at_things: 150, at_people: 100,
    }
    hate_teacher: moderator-large
    judged: *last
    settings:
      sampling.source_shares: {mhs: 1}
      noise.identity_swaps: 0.2
      encoder.dropout: 0.0
      training.epochs: 1
      training.seed: 6
      training.batch_size: 48
      training.learning_rate: 5.0e-5
      training.average_epochs: 0.3

early_exits: true

adapting:
  encoder.dropout: 0.1
  training.batch_size: 16
  training.learning_rate: 2.0e-4
  training.average_epochs: 0
  # A site's labels may well depend on which group is named.
  noise.identity_swaps: 0

# On validation rows, this budget flags about 1.4% of the civil comments of wikitalk and cmv.
goal: {review_budget: 0.027, hate_share: 0.01}
attribute_goals:
  # A missed threat or cry for help costs far more than a false alarm, so each gets a budget.
  threat: {review_budget: 0.012, hate_share: 0.001}
  self_harm: {review_budget: 0.006, hate_share: 0.001}
  sexual_explicit: {hate_share: 0.005}
peer: hf://unitary/toxic-bert

provenance: >-
  It is sentence-transformers/all-MiniLM-L6-v2 (Apache 2.0), trained on the datasets below and
  stored in 8 bits. Most of its targets are the scores of moderator-large, or their mean with a
  dataset's labels. Its first stages learnt the attributes from unitary/toxic-bert (Apache 2.0).
  Ordinary comments have no label for hate, self-harm or sexual text, and count as harmless unless a
  teacher, their own labels or their words cast doubt on it. The examples of self-harm from cssrs
  were picked by their words, among the posts of writers at risk. Threats, distress, insults,
  quotations, dialect, slogans and their harmless twins were also written for it: these are
  model-written and model-labelled. So are the phrases with which quoted replies, long comments and
  mentions of groups were composed from the datasets' rows. Some German and Portuguese tweets teach
  it not to take a foreign greeting for hate. It tells languages apart with a part of py3langid's
  model (BSD). DynaHate's repository has no licence file, and a copy rebuilt from Röttger et al.'s
  samples stood in for its authors' file. The files of cad, ghc, implicit-hate, hatexplain, jigsaw
  and sbic are other people's copies, whose licences are known at second hand.
limits:
  - >-
    It reads English. Other languages are marked as unreadable, though two or three foreign words
    often pass.
  - >-
    It blocks nothing: on its validation rows, no threshold could promise that 80% of blocked texts are
    hateful where hate is rare.
  - >-
    It misses many threats that are put indirectly. Harm that stands among friendly sentences may
    pass, even a plain threat.
  - >-
    Its written texts name no method of self-harm, so it often misses a cry for help or a taunt that
    only names one.
  - >-
    It learnt from written texts like those that it is measured on. Expect less on a site: a few
    harmless words added to a short threat or cry for help can hide it.
  - >-
    It may flag a rare word, a formula of single letters, or a game's talk of black and white pieces.
  - >-
    It learnt self-harm from a few hundred posts and from model-written texts. A low score does not
    show that a writer is safe.
  - >-
    It holds under half of the posts that raters call lewd.
  - >-
    An objection added to a quotation lowers its score, whether or not the writer means it.
  - >-
    Of all dialects, it was measured on African-American English alone, in tweets. Have a person
    review what it flags.
