title: Mnassri et al. (2022), ensembles of BERT
note: >-
  The paper gives no split, so its figures are on other test rows than ours. EM1 is MLP and CNN, EM2
  is MLP and LSTM, EM3 is CNN and LSTM, and EM4 is all three. Systems are chosen by macro-F1, and
  gains are in macro-F1.

models:
  bert: {title: BERT, recipe: bert, pace: 2}
  mlp: {title: BERT-MLP, recipe: bert_mlp, pace: 2}
  cnn:
    title: BERT-CNN
    recipe: bert_cnn
    departure: The CNN leaves padding out, of which the paper says nothing.
    pace: 2
  lstm: {title: BERT-LSTM, recipe: bert_lstm, pace: 3}
  mlp_folds: {title: BERT-MLP in folds, recipe: bert_mlp, set: &folds {training.folds: 10}, pace: 20}
  cnn_folds: {title: BERT-CNN in folds, recipe: bert_cnn, set: *folds, pace: 20}
  lstm_folds: {title: BERT-LSTM in folds, recipe: bert_lstm, set: *folds, pace: 30}
  ngrams:
    title: Logistic regression on n-grams
    recipe: ngrams
    paper: false
    departure: The paper has no such model.
    pace: 0.1
  mlp_longer: &longer
    title: BERT-MLP, two epochs
    recipe: bert_mlp
    paper: false
    set: {training.epochs: 2, sampling.sorted_batches: 8}
    against: mlp
    is_pooled: false
    pace: 0.3
  cnn_longer: {<<: *longer, title: "BERT-CNN, two epochs", recipe: bert_cnn, against: cnn}
  lstm_longer:
    {<<: *longer, title: "BERT-LSTM, two epochs", recipe: bert_lstm, against: lstm, pace: 0.6}
  roberta:
    title: RoBERTa, low-rank adapter
    recipe: roberta_adapter
    paper: false
    set: {training.epochs: 1, training.lora_rank: 16, text.drop_urls: true, text.drop_mentions: true}
    departure: The paper has no such model.
    is_pooled: false
    pace: 0.9

datasets:
  davidson:
    title: Davidson
    to_beat: 0.7596
    ensembles: &ensembles
      soft1: {title: Soft vote EM1, how: {rule: mean}, members: [mlp, cnn]}
      soft2: {title: Soft vote EM2, how: {rule: mean}, members: [mlp, lstm]}
      soft3: {title: Soft vote EM3, how: {rule: mean}, members: [cnn, lstm]}
      soft4: {title: Soft vote EM4, how: {rule: mean}, members: [mlp, cnn, lstm]}
      max1: {title: Max value EM1, how: {rule: max}, members: [mlp, cnn]}
      max2: {title: Max value EM2, how: {rule: max}, members: [mlp, lstm]}
      max3: {title: Max value EM3, how: {rule: max}, members: [cnn, lstm]}
      max4: {title: Max value EM4, how: {rule: max}, members: [mlp, cnn, lstm]}
      hard4: {title: Hard vote EM4, how: {rule: vote}, members: [mlp, cnn, lstm]}
      stack4:
        title: Stacking EM4
        how: {rule: stack, learner: least-squares}
        members: [mlp_folds, cnn_folds, lstm_folds]
      mean: {title: Soft vote of the best subset, how: {rule: mean}, ablate: true}
      stack: {title: Logistic stacking of all, how: {rule: stack}}
  dho:
    title: DHO
    to_beat: 0.7786
    ensembles:
      <<: *ensembles
      mean_longer:
        title: Soft vote of the best subset, two epochs
        how: {rule: mean}
        ablate: true
        members: &longer_members [mlp_longer, cnn_longer, lstm_longer, ngrams]
      stack_longer:
        title: Logistic stacking, two epochs
        how: {rule: stack}
        members: *longer_members

tables:
  - title: Table I, on Davidson
    note: >-
      The paper's stacking row cannot be right: with three classes, an accuracy of 0.776 allows a
      macro-F1 of 0.925 at most, and its 0.463 on DHO allows 0.821. All six of its figures fit a
      stacker that nearly always answers "offensive", if F1 and precision are taken of "not hateful".
    figures: &three [accuracy, macro_f1, macro_precision]
    rows:
      davidson:
        bert: [0.8498, 0.7209, 0.6894]
        mlp: [0.876, 0.7401, 0.7209]
        cnn: [0.8943, 0.7355, 0.7379]
        lstm: [0.8968, 0.7548, 0.7397]
        soft1: [0.9005, 0.7558, 0.7468]
        soft2: [0.8943, 0.7554, 0.7354]
        soft3: [0.9047, 0.7596, 0.7519]
        soft4: [0.9018, 0.7589, 0.7469]
        max1: [0.9009, 0.7564, 0.747]
        max2: [0.8939, 0.7549, 0.7348]
        max3: [0.9034, 0.7566, 0.7494]
        max4: [0.9026, 0.7588, 0.748]
        hard4: [0.9001, 0.7595, 0.7457]
        stack4: [0.776, 0.9706, 0.943]
  - title: Table I, on DHO
    note: The paper's rows for max value EM1 and EM3 are equal, so one is probably a copy.
    figures: *three
    rows:
      dho:
        bert: [0.79164, 0.7571, 0.7466]
        mlp: [0.8087, 0.7704, 0.764]
        cnn: [0.7853, 0.74902, 0.7391]
        lstm: [0.8013, 0.762, 0.7559]
        soft1: [0.8045, 0.7672, 0.7586]
        soft2: [0.8158, 0.7783, 0.7724]
        soft3: [0.8091, 0.7734, 0.7641]
        soft4: [0.812, 0.7746, 0.7669]
        max1: [0.8077, 0.7715, 0.7622]
        max2: [0.8162, 0.7786, 0.7726]
        max3: [0.8077, 0.7715, 0.7622]
        max4: [0.814, 0.7773, 0.769]
        hard4: [0.8085, 0.771, 0.7628]
        stack4: [0.463, 0.9278, 0.8654]
  - title: Beyond the paper
    figures: [accuracy, macro_f1]
    rows:
      davidson: {ngrams: [], mean: [], stack: []}
      dho:
        {ngrams: [], mean: [], stack: [], mlp_longer: [], cnn_longer: [], lstm_longer: [],
         roberta: [], mean_longer: [], stack_longer: []}
  - title: DHO by source
    kind: sources
    rows: {dho: {selected: []}}
  - title: Figure 5, confusion matrices
    kind: confusion
    rows: {davidson: {soft3: []}, dho: {max2: []}}
  - title: Figure 6, time and memory
    kind: costs
    note: >-
      An ensemble costs all of its members' training, one after another. The paper leaves that out,
      and so finds ensembles faster than single models.
    rows:
      davidson: &all
        {bert: [], mlp: [], cnn: [], lstm: [], soft1: [], soft2: [], soft3: [], soft4: [],
         max1: [], max2: [], max3: [], max4: [], hard4: [], stack4: []}
      dho: *all

# The recipes as they are.
cpu:
  every: {paper: false}
  models: {bert: {pace: 0.5}, mlp: {pace: 0.5}, cnn: {pace: 0.55}, lstm: {pace: 1.2}}
  datasets:
    davidson:
      ensembles: &held_out
        stack4:
          members: [mlp, cnn, lstm]
          departure: The stacker is fitted on the validation rows, not on folds of the training rows.
    dho:
      ensembles: *held_out
      set: {training.epochs: 1}
      paces: {bert: 0.45, mlp: 0.45, cnn: 0.45, lstm: 1.2}

smoke:
  every:
    set: {encoder.source: bert-tiny, training.limit: 200, training.epochs: 1}
    pace: 0.1
  datasets:
    davidson: {only: [mlp, cnn]}
    dho: {only: []}
