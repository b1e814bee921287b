description: A more accurate moderator of English comments, which downloads roberta-base on first use.
recipe: moderator
settings:
  encoder.source: roberta-base
  encoder.dropout: 0.0
  noise: {identity_swaps: 0.3, disguises: 0.02, slips: 0.06, surroundings: 0}
  sampling.sorted_batches: 4
  training: {
    epochs: 1, batch_size: 24, lora_rank: 16, learning_rate: 3.0e-4, lora_learning_rate: 3.0e-4,
    warmup: 0.05, average_epochs: 0,
  }

stages:
  - rows: {dynahate: 33000, mhs: 21000, hatemoji: 5000}
    settings:
      text.max_length: 128
      text.train_on_first_window: true
      sampling.long_words: 20
  - rows: {
      dynahate: 18000, mhs: 7000, hatemoji: 4700, edos: 1800, davidson: 500, toxic-spans: 1800,
      wikitalk: 2600, cmv: 1500, goemotions: 2500,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 5000, mhs: 5000, hatemoji: 500, edos: 1800, davidson: 500, toxic-spans: 1800,
      wikitalk: 2600, cmv: 1200, goemotions: 2500,
    }
    composed: {
      surrounded: 2400, quoted: 1300, mention: 900, question: 400, at_things: 900, at_people: 600,
      at_reader: 700,
    }
    settings:
      text.max_length: 96
      sampling.long_words: null
      sampling.source_shares: {mhs: 1}
      training.learning_rate: 6.0e-4
  - rows: {
      dynahate: 24000, mhs: 14000, hatemoji: 4700, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 1500, goemotions: 4000,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 5000, mhs: 5000, hatemoji: 500, edos: 4000, davidson: 1500, toxic-spans: 3500,
      wikitalk: 7000, cmv: 1200, goemotions: 4000,
    }
    mined: {cmv: 900}
    searched: {cmv: 4000}
    composed: {
      surrounded: 1900, quoted: 600, mention: 350, question: 200, at_things: 400, at_people: 300,
      at_reader: 400,
    }
    settings:
      text.max_length: 96
      sampling.long_words: null
      sampling.source_shares: {
        dynahate: 0.33, mhs: 0.3, edos: 0.2, davidson: 0.15, toxic-spans: 0.25, wikitalk: 0.17,
        cmv: 0.3, goemotions: 0.2,
      }
      training.seed: 1
      training.learning_rate: 4.0e-4
  # From here on it learns real comments, written texts and two more attributes. DynaHate stays a
  # third of the rows, or harmless talk of groups would be flagged again.
  - rows: {
      dynahate: 11500, mhs: 800, hatemoji: 600, edos: 1000, davidson/offensive: 800, jigsaw: 1800,
      implicit-hate: 2600, ghc: 2300, cad: 2100, hatexplain: 1500, toxichat: 200, convabuse: 300,
      sbic: 1000, cssrs: 600, toxic-spans: 300, wikitalk: 500, cmv: 250, goemotions: 900,
    }
    order: 1
    written: {
      veiled_threats: 1000, game_talk: 700, urging_suicide: 240, distress: 900, support: 150,
      insults: 450, swearing: 100, quotations: 500, dialect: 300, reclaimed: 200, slogans: 170,
      chat: 120, code: 80, names: 130, medical: 150,
    }
    attribute_teacher: hf://unitary/toxic-bert
    # People labelled the attributes of jigsaw, so the teacher is not asked about it.
    scored: {
      dynahate: 1500, mhs: 400, edos: 1000, davidson/offensive: 400, ghc: 400, cad: 400,
      toxichat: 200, toxic-spans: 300, wikitalk: 500, cmv: 250, goemotions: 900,
    }
    attribute_weights: {threat: 0.6, self_harm: 0.5, sexual_explicit: 0.4}
    composed: {
      surrounded: 400, quoted: 150, mention: 250, question: 80, at_things: 200, at_people: 150,
      at_reader: 150,
    }
    settings:
      text.max_length: 96
      sampling.long_words: null
      sampling.source_shares: {mhs: 1}
      # A slogan or a reclaimed word means something else when another group is swapped in.
      noise.identity_swaps: 0.15
      training.seed: 2
      training.learning_rate: 8.0e-4
  # The stage before flags too many long civil comments, misses a third of the written threats and
  # distress, and ranks mhs and hatemoji worse than it did. This one gives each of those more rows.
  - rows: {
      dynahate: 14000, mhs: 2000, hatemoji: 1500, edos: 1200, davidson/offensive: 900,
      jigsaw: 1500, implicit-hate: 5000, ghc: 3200, cad: 2800, hatexplain: 3000, toxichat: 200,
      convabuse: 300, sbic: 1000, cssrs: 600, toxic-spans: 300, wikitalk: 500, cmv: 300,
      goemotions: 1200,
    }
    order: 2
    written: {
      veiled_threats: 530, implied_threats: 900, plain_threats: 900, game_talk: 440,
      urging_suicide: 240, distress: 700, brief_distress: 1000, support: 150, insults: 400,
      denials: 370, swearing: 90, quotations: 300, more_quotations: 450, dialect: 220,
      reclaimed: 150, slogans: 120, chat: 120, code: 80, names: 120, medical: 110, idioms: 440,
      colours: 260, odd_words: 390, friendly_mentions: 350, menaces: 800, terse_attacks: 330,
      backed_quotations: 330, board_games: 330, lookalikes: 220,
    }
    attribute_teacher: hf://unitary/toxic-bert
    scored: {
      dynahate: 1000, mhs: 400, edos: 1200, davidson/offensive: 400, ghc: 400, cad: 400,
      toxichat: 200, toxic-spans: 300, wikitalk: 500, cmv: 150, goemotions: 1200,
    }
    attribute_weights: {threat: 0.8, self_harm: 0.6, sexual_explicit: 0.4}
    mined: {cmv: 700, wikitalk: 200, goemotions: 300}
    searched: {cmv: 3000, wikitalk: 1500, goemotions: 4000}
    composed: {
      surrounded: 300, surrounded_written: 450, quoted: 300, mention: 400, question: 120,
      at_things: 300, at_people: 250, at_reader: 150,
    }
    settings:
      text.max_length: 96
      sampling.long_words: null
      sampling.source_shares: {mhs: 1}
      noise.identity_swaps: 0.15
      training.seed: 3
      training.learning_rate: 6.0e-4
      training.lora_learning_rate: 2.5e-4

early_exits: true
# An adapter's early blocks show less of a short threat among friendly sentences.
exits_lose_one_in: 250

adapting:
  training.batch_size: 16

# On validation rows, this budget flags a little over 1% of the civil comments of wikitalk and cmv.
goal: {review_budget: 0.026, hate_share: 0.01}
attribute_goals:
  # A missed threat or cry for help costs far more than a false alarm, so each gets a budget.
  threat: {review_budget: 0.009, hate_share: 0.001}
  self_harm: {review_budget: 0.006, hate_share: 0.001}
  sexual_explicit: {hate_share: 0.005}
peer: hf://unitary/toxic-bert

provenance: >-
  It is a low-rank adapter on FacebookAI/roberta-base (MIT), trained on the datasets below. Its
  targets for the attributes are people's labels where a dataset has them. Most others are
  model-labelled, by unitary/toxic-bert (Apache 2.0). Ordinary comments have no label for hate,
  self-harm or sexual text, and count as harmless unless a teacher, their own labels or their words
  cast doubt on it. The examples of self-harm from cssrs were picked by their words, among the posts
  of writers at risk. Threats, distress, insults, quotations, dialect, slogans and their harmless
  twins were also written for it: these are model-written and model-labelled. So are the phrases
  with which quoted replies, long comments and mentions of groups were composed from the datasets'
  rows. It tells languages apart with a part of py3langid's model (BSD). DynaHate's repository has
  no licence file, and a copy rebuilt from Röttger et al.'s samples stood in for its authors' file.
  The files of cad, ghc, implicit-hate, hatexplain, jigsaw and sbic are other people's copies, whose
  licences are known at second hand.
limits:
  - >-
    It reads English. Other languages are marked as unreadable, though two or three foreign words
    often pass.
  - >-
    It misses some threats that are put indirectly.
  - >-
    It may allow a hateful quotation that is endorsed with a single word, and hate with no spaces.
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
