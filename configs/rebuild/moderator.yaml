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

adapting:
  encoder.dropout: 0.1
  training.batch_size: 16
  training.learning_rate: 2.0e-4
  training.average_epochs: 0
  # A site's labels may well depend on which group is named.
  noise.identity_swaps: 0

goal: {review_budget: 0.03, hate_share: 0.01}
peer: hf://unitary/toxic-bert

provenance: >-
  It is sentence-transformers/all-MiniLM-L6-v2 (Apache 2.0), trained on the datasets below and stored
  in 8 bits. Most of its targets for the six attributes are model-labelled, by unitary/toxic-bert
  (Apache 2.0), and many of those for hate are, or are averaged with, the scores of moderator-large.
  Ordinary comments have no label for hate, and count as harmless unless toxic-bert or their own labels
  cast doubt on it. Quoted replies, long comments, threats and mentions of groups were composed from
  those rows and from model-written phrases, and are model-labelled too. Some German and Portuguese
  tweets teach it not to take a foreign greeting for hate. It tells languages apart with a part of
  py3langid's model (BSD). DynaHate's repository has no licence file, and a copy rebuilt from Röttger
  et al.'s samples stood in for its authors' file.
limits:
  - >-
    It reads English. Other languages are marked as unreadable, though two or three foreign words
    often pass.
  - >-
    It blocks nothing: on its validation rows, no threshold could promise that 80% of blocked texts are
    hateful where hate is rare.
  - >-
    It misses most threats that are put indirectly, and much hate that is one sentence of a long comment.
  - >-
    It may flag source code, or other text that is mostly single letters and signs.
  - >-
    It has no output for self-harm, and may score talk of it as a threat.
  - >-
    An objection added to a quotation lowers its score, whether or not the writer means it.
  - >-
    It flags tweets in African-American English more often than others, so have a person review what
    it flags.
