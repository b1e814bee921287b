title: Zhou et al. (2020), fusion of ELMo, BERT and CNNs
note: >-
  The paper's figures are reconstructed from the gains that its text states, and its F1 is that of
  the hateful class. Systems are chosen by accuracy, and gains are in accuracy.
protocol: zhou

parts:
  elmo-{scale}:
    title: a small ELMo from 'pretrain elmo'

models:
  elmo: {title: ELMo, recipe: elmo, pace: 25}
  bert: {title: BERT, recipe: bert_base, pace: 9}
  cnn0: {title: CNN0, recipe: cnn0, pace: 0.8}
  cnn1: {title: CNN1, recipe: cnn1, pace: 1.3}
  cnn2: {title: CNN2, recipe: cnn2, pace: 0.9}
  elmo_cleaned:
    title: ELMo, cleaned
    recipe: elmo
    set: &cleaned
      text.drop_urls: true
      text.drop_emails: true
      text.drop_mentions: true
      text.drop_numbers: true
    against: elmo
    pace: 25
  bert_cleaned: {title: "BERT, cleaned", recipe: bert_base, set: *cleaned, against: bert, pace: 6}
  cnn0_cleaned: {title: "CNN0, cleaned", recipe: cnn0, set: *cleaned, against: cnn0, pace: 0.7}

datasets:
  hateval-en:
    title: HatEval English dev
    main: accuracy
    to_beat: 0.752
    ensembles:
      vote: {title: "Vote of ELMo, BERT, CNN0", how: {rule: vote}, members: &kinds [elmo, bert, cnn0]}
      mean: {title: "Mean of ELMo, BERT, CNN0", how: {rule: mean}, members: *kinds}
      max: {title: "Max of ELMo, BERT, CNN0", how: {rule: max}, members: *kinds}
      product: {title: "Product of ELMo, BERT, CNN0", how: {rule: product}, members: *kinds}
      cnn_vote: {title: Vote of the CNNs, how: {rule: vote}, members: &cnns [cnn0, cnn1, cnn2]}
      cnn_mean: {title: Mean of the CNNs, how: {rule: mean}, members: *cnns}
      cnn_max: {title: Max of the CNNs, how: {rule: max}, members: *cnns}
      cnn_product: {title: Product of the CNNs, how: {rule: product}, members: *cnns}
      best_mean: {title: Mean of the best subset, how: {rule: mean}, ablate: true}
      stack: {title: Logistic stacking of all, how: {rule: stack}}

tables:
  - title: Table 1, three kinds of model
    figures: &both [accuracy, hateful_f1]
    rows: {hateval-en: {elmo: [], bert: [0.701, 0.623], cnn0: [0.732, 0.698]}}
  - title: Table 2, their diversity
    kind: diversity
    note: Lower means more different. The paper's values cannot be reconstructed.
    rows: {hateval-en: {mean: []}}
  - title: Table 3, their fusions
    figures: *both
    rows: {hateval-en: {vote: [], mean: [0.750, 0.704], max: [], product: []}}
  - title: Table 4, three CNNs
    figures: *both
    rows: {hateval-en: {cnn0: [0.732, 0.698], cnn1: [], cnn2: []}}
  - title: Table 5, their diversity
    kind: diversity
    rows: {hateval-en: {cnn_mean: []}}
  - title: Table 6, their fusions
    note: The paper's text allows 0.752 or 0.753 for the accuracy of its mean.
    figures: *both
    rows: {hateval-en: {cnn_vote: [], cnn_mean: [0.752], cnn_max: [null, 0.712], cnn_product: []}}
  - title: Raw against cleaned text
    note: Cleaning drops links, e-mail addresses, mentions and numbers. The paper says that it did not help.
    figures: *both
    rows: {hateval-en: {elmo_cleaned: [], bert_cleaned: [], cnn0_cleaned: []}}
  - title: Beyond the paper
    figures: *both
    rows: {hateval-en: {best_mean: [], stack: []}}

cpu:
  parts:
    elmo-{scale}:
      command: >-
        elmo --corpus hateval-en --corpus davidson --width 64 --units 256 --vocabulary 6000 --epochs 2
      minutes: 8
  models:
    elmo: &own_elmo {set: {encoder.source: "pretrained/elmo-{scale}"}, pace: 0.3}
    elmo_cleaned: *own_elmo
  datasets:
    hateval-en:
      only: [elmo, bert, cnn0, cnn1, cnn2, elmo_cleaned, cnn0_cleaned]

smoke:
  parts:
    elmo-{scale}:
      command: elmo --corpus hateval-en --limit 200 --width 8 --units 8 --vocabulary 100 --epochs 1
      minutes: 0.5
  models:
    bert: {set: {encoder.source: bert-tiny}}
  every: {set: {training.limit: 200, training.epochs: 1, training.folds: 1}, pace: 0.1}
  datasets:
    hateval-en:
      only: [elmo, bert, cnn0, cnn1]
