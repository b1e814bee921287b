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

adapting:
  training.batch_size: 16

goal: {review_budget: 0.03, hate_share: 0.01}
peer: hf://unitary/toxic-bert

provenance: >-
  It is a low-rank adapter on FacebookAI/roberta-base (MIT), trained on the datasets below. Most of
  its targets for the six attributes are model-labelled, by unitary/toxic-bert (Apache 2.0). Ordinary
  comments have no label for hate, and count as harmless unless that model or their own labels cast
  doubt on it. Quoted replies, long comments, threats and mentions of groups were composed from those
  rows and from model-written phrases, and are model-labelled too. It tells languages apart with a
  part of py3langid's model (BSD). DynaHate's repository has no licence file, and a copy rebuilt from
  Röttger et al.'s samples stood in for its authors' file.
limits:
  - >-
    It reads English. Other languages are marked as unreadable, though two or three foreign words
    often pass.
  - >-
    It misses many threats that are put indirectly.
  - >-
    It has no output for self-harm, and may score talk of it as a threat.
  - >-
    An objection added to a quotation lowers its score, whether or not the writer means it.
  - >-
    It was not measured by dialect. Models like it are known to flag African-American English and
    reclaimed slurs too often, so have a person review what it flags.
