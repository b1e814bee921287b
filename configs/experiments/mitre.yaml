title: MITRE at SemEval-2019 Task 5
note: >-
  Task A goes by macro-F1, and task B by the share of exact matches, which is accuracy over five
  classes. The paper's test figures are on the official test sets. Where dev plays the test role,
  the figure to beat is therefore its best on dev, from its Table 1. It gives few sizes and no
  training settings, so those are ours at every scale.
protocol: mitre

parts:
  word2vec-{language}-{scale}:
    title: word2vec vectors
    command: word2vec {corpus}
    minutes: 3
  names-{language}-{scale}:
    title: vectors of names
    command: names --corpus hateval-{language}
    minutes: 0.5
  hashtags-{language}-{scale}:
    title: the hashtag network
    command: >-
      hashtags {corpus} --data hateval-{language} --vectors pretrained/word2vec-{language}-{scale}
    minutes: 2
  emoji-{scale}:
    title: a small DeepMoji from 'pretrain emoji'
  bert-mlm-{language}-{scale}:
    title: "{bert} after masked language modelling"
    command: bert {corpus} --encoder {bert} --set training.learning_rate=2e-5
    minutes: 600
  bert-tiny-mlm-{language}-{scale}:
    title: bert-tiny after masked language modelling
    command: bert {corpus} --encoder bert-tiny --epochs 4 --set training.learning_rate=5e-4
    minutes: 35
  bert-descriptions-{language}-{scale}:
    title: "{bert} after matching tweets to their authors' descriptions"
  bert-names-{language}-{scale}:
    title: "{bert} after matching tweets to their authors' names"

models:
  plain:
    title: BERT, adapter
    recipe: bert_adapter
    set: {encoder.source: "{bert}"}
    pace: 20
  # Links and mentions take many tokens, so dropping them saves much of the time.
  large_b: &large
    title: BERT-Large, low-rank
    recipe: bert_adapter
    set: &low_rank
      encoder.source: bert-large
      text.drop_urls: true
      text.drop_mentions: true
      sampling.sorted_batches: 8
      training.epochs: 2
      training.batch_size: 16
      training.lora_rank: 16
      # At the adapters' default rate, BERT-Large collapsed to one class on task A.
      training.lora_learning_rate: 2.0e-4
    departure: >-
      It trains low-rank adapters, on tweets without links and mentions, for one epoch in task A
      and two in task B. The paper trained all of BERT-Large, which is too slow for 2 cores.
    is_pooled: false
    pace: 7
  large_a:
    <<: *large
    set: {<<: *low_rank, training.epochs: 1, training.learning_rate: 3.0e-4}
    pace: 4
  mlm:
    title: BERT with MLM, adapter
    recipe: bert_adapter
    set: {encoder.source: &mlm "pretrained/bert-mlm-{language}-{scale}"}
    against: plain
    pace: 20
  mlm_softmax:
    title: BERT with MLM, five classes
    recipe: bert_adapter
    set: {encoder.source: *mlm, output.type: softmax}
    pace: 20
  # From a vector of d, both the adapter and these two layers have about 9 d weights.
  mlm_dense:
    title: BERT with MLM, dense stack
    recipe: bert_adapter
    set:
      encoder.source: *mlm
      output.type: softmax
      head.dense_units: [9]
      head.input_dropout: 0.1
      head.dropout: 0.0
    against: mlm
    pace: 20
  descriptions:
    title: BERT with descriptions, adapter
    recipe: bert_adapter
    set: {encoder.source: &descriptions "pretrained/bert-descriptions-{language}-{scale}"}
    against: plain
    pace: 20
  descriptions_softmax:
    title: BERT with descriptions, five classes
    recipe: bert_adapter
    set: {encoder.source: *descriptions, output.type: softmax}
    pace: 20
  descriptions_sigmoid:
    title: BERT with descriptions, one class
    recipe: bert_adapter
    set: {encoder.source: *descriptions, output.type: sigmoid, data.finer_classes: false}
    pace: 20
  names:
    title: BERT with names, adapter
    recipe: bert_adapter
    set: {encoder.source: &names "pretrained/bert-names-{language}-{scale}"}
    against: plain
    pace: 20
  names_softmax:
    title: BERT with names, five classes
    recipe: bert_adapter
    set: {encoder.source: *names, output.type: softmax}
    pace: 20
  names_sigmoid:
    title: BERT with names, one class
    recipe: bert_adapter
    set: {encoder.source: *names, output.type: sigmoid, data.finer_classes: false}
    pace: 20
  # A second pair for further pre-training: bert-tiny has a masked-word head, which minilm lacks.
  tiny:
    title: BERT-Tiny, adapter
    recipe: bert_adapter
    set: {encoder.source: bert-tiny, training.learning_rate: 3.0e-4}
    departure: The paper has no such model.
    pace: 0.2
  tiny_mlm:
    title: BERT-Tiny with MLM, adapter
    recipe: bert_adapter
    set:
      encoder.source: &tiny "pretrained/bert-tiny-mlm-{language}-{scale}"
      training.learning_rate: 3.0e-4
    departure: The paper has no such model.
    against: tiny
    pace: 0.2
  diverse:
    title: BERT, diverse heads
    recipe: bert_diverse
    set: {encoder.source: *mlm}
    pace: 20
  bilstm:
    title: BiLSTM
    recipe: bilstm_attention
    set: {encoder.source: &vectors "pretrained/word2vec-{language}-{scale}"}
    pace: 0.4
  bilstm_narrow:
    title: Second BiLSTM
    recipe: bilstm_attention
    set: {encoder.source: *vectors, head.units: 64, head.inner_dropout: 0.2}
    pace: 0.3
  bilstm_names:
    title: BiLSTM with names
    recipe: bilstm_names
    set: {encoder.source: *vectors, features.names: &pieces "pretrained/names-{language}-{scale}"}
    pace: 0.4
  bilstm_names_dense:
    title: BiLSTM with names, transformed
    recipe: bilstm_names
    set:
      encoder.source: *vectors
      features.names: *pieces
      features.names_dropout: 0.3
      features.names_units: 32
    pace: 0.4
  deepmoji: {title: DeepMoji, recipe: deepmoji, pace: 2}
  deepmoji_thaw: {title: "DeepMoji, chain-thaw", recipe: deepmoji_thaw, pace: 6}
  hashtags:
    title: Hashtag LSTM
    recipe: hashtag_lstm
    set: {encoder.source: "pretrained/hashtags-{language}-{scale}"}
    pace: 0.2
  ngrams: {title: "Words 1-3, characters 7", recipe: ngrams, pace: 0.1}
  ngrams_five:
    title: Words 1-3, characters 7, five classes
    recipe: ngrams
    set: {data.finer_classes: true}
    pace: 0.2
  ngrams_w2:
    title: Words 1-2, characters 7
    recipe: ngrams
    set: {encoder.word_ngrams: [1, 2]}
    pace: 0.2
  ngrams_skip:
    title: Words 1, characters 5, skip bigrams
    recipe: ngrams
    set: {encoder.word_ngrams: [1], encoder.character_ngrams: [5], encoder.skip_bigrams: 2}
    pace: 0.2
  ngrams_c4:
    title: Words 2-3, characters 4
    recipe: ngrams
    set: {encoder.word_ngrams: [2, 3], encoder.character_ngrams: [4]}
    pace: 0.2
  ngrams_c47:
    title: Words 1-3, characters 4-7
    recipe: ngrams
    set: {encoder.character_ngrams: [4, 5, 6, 7]}
    pace: 0.4
  moderator:
    title: moderator-large, adapted
    start: moderator-large
    set: &adapted
      data.without_attributes:
        [toxicity, severe_toxicity, identity_attack, insult, profanity, threat, self_harm,
         sexual_explicit]
      noise.identity_swaps: 0
      sampling.sorted_batches: 8
      training.batch_size: 32
      training.epochs: 2
    departure: The paper has no such model.
    is_pooled: false
    pace: 3
  moderator_five:
    title: moderator-large, adapted
    start: moderator-large
    set: &five {<<: *adapted, data.new_classes: true}
    departure: The paper has no such model.
    is_pooled: false
    pace: 3
  multilingual:
    title: moderator-multilingual, adapted
    start: moderator-multilingual
    set: {<<: *five, training.epochs: 3}
    departure: The paper has no such model.
    is_pooled: false
    pace: 4.5

datasets:
  hateval-en:
    title: English A
    to_beat: 0.496
    to_beat_on_dev: 0.812
    words: &english
      language: en
      bert: bert-large
      corpus: --corpus hateval-en --corpus davidson --corpus mhs --corpus dynahate
    ensembles:
      ensemble:
        title: Ensemble
        how: &stack_a {rule: stack, features: both, tune_threshold: true}
        ablate: true
        members:
          [mlm, descriptions_sigmoid, diverse, bilstm, bilstm_names, deepmoji, hashtags, ngrams,
           ngrams_five]
      mean: &mean {title: Mean of the best subset, how: {rule: mean}, ablate: true}
      stack: {title: Stacking of all, how: *stack_a}
      with_moderator:
        title: Ensemble with moderator-large
        how: *stack_a
        ablate: true
        members: [moderator, plain, ngrams, ngrams_five]
        departure: &quick Of the paper's kinds of member, it has only some that are quick to train.
      with_large:
        title: Ensemble with BERT-Large
        how: *stack_a
        members: [large_a, ngrams, ngrams_five]
        departure: &few Of the paper's kinds of member, it has only BERT and n-grams.
  hateval-en-b:
    title: English B
    main: accuracy
    to_beat: 0.399
    to_beat_on_dev: 0.690
    words: *english
    ensembles:
      ensemble:
        title: Ensemble
        how: &stack_b {rule: stack, features: decisions}
        ablate: true
        members:
          [mlm_softmax, descriptions, bilstm, bilstm_names, deepmoji, deepmoji_thaw, hashtags,
           ngrams_w2, ngrams_skip]
      mean: *mean
      with_moderator:
        title: Ensemble with moderator-large
        how: *stack_b
        ablate: true
        members: [moderator_five, plain, ngrams_w2, ngrams_skip]
        departure: *quick
      with_large:
        title: Ensemble with BERT-Large
        how: {rule: mean}
        members: [large_b, ngrams_w2, ngrams_skip]
        departure: *few
  hateval-es:
    title: Spanish A
    to_beat: 0.729
    to_beat_on_dev: 0.833
    words: &spanish {language: es, bert: bert-multilingual, corpus: --corpus hateval-es}
    ensembles:
      ensemble:
        title: Ensemble
        how: *stack_a
        ablate: true
        members:
          [names, names_softmax, names_sigmoid, descriptions_sigmoid, diverse, bilstm,
           bilstm_names_dense, hashtags, ngrams_c4]
      mean: *mean
      with_moderator:
        title: Ensemble with moderator-multilingual
        how: *stack_a
        ablate: true
        members: [multilingual, hashtags, ngrams_c4]
        departure: *quick
  hateval-es-b:
    title: Spanish B
    main: accuracy
    to_beat: 0.671
    to_beat_on_dev: 0.762
    words: *spanish
    ensembles:
      ensemble:
        title: Ensemble
        how: *stack_b
        ablate: true
        members:
          [names, names_softmax, descriptions, descriptions_softmax, diverse, bilstm,
           bilstm_narrow, bilstm_names_dense, hashtags, ngrams_c47]
      mean: *mean
      with_moderator:
        title: Ensemble with moderator-multilingual
        how: *stack_b
        ablate: true
        members: [multilingual, hashtags, ngrams_c47]
        departure: *quick

tables:
  - title: Table 1, further pre-training
    note: Dev is our validation split, except where it plays the test role.
    published_as: Paper, on dev
    rows:
      hateval-en: {plain: [0.791], large_a: [0.791], mlm: [0.812], descriptions: [0.797]}
      hateval-en-b: {plain: [0.664], large_b: [0.664], mlm: [0.690], descriptions: [0.679]}
      hateval-es: {plain: [0.807], mlm: [0.819], descriptions: [0.833], names: [0.827]}
      hateval-es-b: {plain: [0.746], mlm: [0.750], descriptions: [0.762], names: [0.744]}
  - title: Table 2, the most influential features in English A
    kind: features
    note: >-
      It holds slurs. Influence is a feature's standard deviation times the size of its weight, and
      w and c mark words and characters. The paper's run from 0.81 down to 0.10.
    rows: {hateval-en: {ngrams: []}}
  # Influence, calibration alone, calibration without it, test.
  - title: Table 3, English A
    kind: members
    note: >-
      Influence is how many of the ensemble's decisions on the calibration rows flip when a member's
      weights are zeroed. Our ensemble's calibration figures are cross-validated, and the paper's
      seem not to be.
    rows:
      hateval-en:
        mlm: [369, 0.841, 0.846, 0.585]
        bilstm: [65, 0.786, 0.857, 0.421]
        deepmoji: [59, 0.745, 0.857, 0.480]
        descriptions_sigmoid: [51, 0.826, 0.862, 0.529]
        diverse: [21, 0.813, 0.863, 0.470]
        bilstm_names: [19, 0.782, 0.861, 0.342]
        ngrams: [8, 0.764, 0.859, 0.480]
        hashtags: [6, 0.755, 0.858, 0.442]
        ngrams_five: [5, 0.772, 0.859, 0.476]
        ensemble: [null, 0.865, null, 0.496]
  - title: Table 3, English B
    kind: members
    note: &unlike Where dev plays the test role, our figures do not compare with the paper's test.
    rows:
      hateval-en-b:
        mlm_softmax: [435, 0.741, 0.751, 0.410]
        descriptions: [215, 0.717, 0.759, 0.374]
        bilstm: [65, 0.706, 0.758, 0.333]
        deepmoji_thaw: [55, 0.679, 0.766, 0.431]
        hashtags: [41, 0.587, 0.760, 0.232]
        bilstm_names: [35, 0.693, 0.764, 0.292]
        deepmoji: [23, 0.656, 0.770, 0.387]
        ngrams_w2: [23, 0.686, 0.769, 0.410]
        ngrams_skip: [16, 0.682, 0.767, 0.411]
        mlm: []
        ensemble: [null, 0.773, null, 0.399]
  - title: Table 3, Spanish A
    kind: members
    note: *unlike
    rows:
      hateval-es:
        names_softmax: [90, 0.811, 0.849, 0.743]
        hashtags: [79, 0.779, 0.851, 0.734]
        names_sigmoid: [50, 0.821, 0.866, 0.734]
        bilstm: [45, 0.834, 0.850, 0.720]
        diverse: [39, 0.848, 0.853, 0.743]
        names: [35, 0.807, 0.868, 0.733]
        ngrams_c4: [32, 0.796, 0.850, 0.717]
        bilstm_names_dense: [17, 0.822, 0.850, 0.734]
        descriptions_sigmoid: [15, 0.814, 0.860, 0.737]
        plain: []
        mlm: []
        ensemble: [null, 0.873, null, 0.729]
  - title: Table 3, Spanish B
    kind: members
    note: *unlike
    rows:
      hateval-es-b:
        diverse: [48, 0.784, 0.818, 0.597]
        descriptions_softmax: [42, 0.773, 0.807, 0.653]
        bilstm: [40, 0.778, 0.824, 0.636]
        names: [26, 0.758, 0.802, 0.668]
        names_softmax: [21, 0.756, 0.836, 0.656]
        hashtags: [20, 0.700, 0.822, 0.594]
        bilstm_narrow: [20, 0.784, 0.829, 0.674]
        ngrams_c47: [19, 0.764, 0.824, 0.688]
        descriptions: [15, 0.762, 0.820, 0.667]
        bilstm_names_dense: [11, 0.791, 0.833, 0.656]
        plain: []
        mlm: []
        ensemble: [null, 0.847, null, 0.671]
  - title: Backward ablation
    kind: ablation
    note: >-
      Each row has one member fewer than the last. The figures are before any threshold, and leave
      out rows whose text a member was trained on.
    rows:
      hateval-en: {ensemble: []}
      hateval-en-b: {ensemble: []}
      hateval-es: {ensemble: []}
      hateval-es-b: {ensemble: []}
  - title: The adapter against a dense stack of equal size
    rows: {hateval-en-b: {mlm: [], mlm_dense: []}}
  - title: Ensembles against their best members
    note: >-
      TweetEval's copy of English A has 2,970 of the official test set's 3,000 rows. Where dev plays
      the test role, our figures do not compare with the paper's.
    published_as: Paper, on the official test
    rows:
      hateval-en: {ensemble: [0.496], mean: [], with_large: [0.496]}
      hateval-en-b: {ensemble: [0.399], mean: [], with_large: [0.399]}
      hateval-es: {ensemble: [0.729], mean: []}
      hateval-es-b: {ensemble: [0.671], mean: []}
  - title: Beyond the paper
    rows:
      hateval-en: {tiny: [], tiny_mlm: [], stack: [], moderator: [], with_moderator: []}
      hateval-en-b: {moderator_five: [], with_moderator: []}
      hateval-es: {multilingual: [], with_moderator: []}
      hateval-es-b: {multilingual: [], with_moderator: []}

cpu:
  parts:
    emoji-{scale}:
      command: emoji --corpus emoji --corpus davidson --corpus hatemoji --units 64 --epochs 1
      minutes: 4
    bert-mlm-{language}-{scale}:
      command: bert --corpus hateval-{language} --encoder {bert} --set training.learning_rate={rate}
      minutes: 10
    bert-tiny-mlm-{language}-{scale}:
      command: >-
        bert --corpus hateval-{language} --encoder bert-tiny --epochs 4
        --set training.learning_rate=5e-4
      minutes: 4
  models:
    plain: &bert {set: {training.epochs: 2, training.learning_rate: "{rate}"}, pace: 1}
    mlm: *bert
    mlm_softmax: *bert
    mlm_dense: *bert
    descriptions_sigmoid:
      set: {encoder.source: *mlm, training.epochs: 2, training.learning_rate: "{rate}"}
      pace: 1
    diverse:
      set: {encoder.source: *tiny, training.learning_rate: 3.0e-4}
      pace: 0.2
    deepmoji: &emoji {set: {encoder.source: "pretrained/emoji-{scale}"}, pace: 0.3}
    deepmoji_thaw: *emoji
  datasets:
    hateval-en:
      words: &small_english {bert: minilm, rate: "1.0e-4"}
    hateval-en-b:
      words: *small_english
      ensembles:
        ensemble:
          members:
            [mlm_softmax, descriptions, mlm, bilstm, bilstm_names, deepmoji, deepmoji_thaw, hashtags,
             ngrams_w2, ngrams_skip]
          departure: &extra BERTs that need no authors' profiles are added as members.
    hateval-es:
      words: &small_spanish {rate: "5.0e-5"}
      trained_on: hateval-es-b
      only: [plain, mlm, diverse, bilstm, bilstm_names_dense, hashtags, ngrams_c4, multilingual]
      ensembles:
        ensemble:
          members:
            [names, names_softmax, names_sigmoid, descriptions_sigmoid, plain, mlm, diverse, bilstm,
             bilstm_names_dense, hashtags, ngrams_c4]
          departure: *extra
    hateval-es-b:
      words: *small_spanish
      paces: {plain: 7, mlm: 7}
      ensembles:
        ensemble:
          members:
            [names, names_softmax, descriptions, descriptions_softmax, plain, mlm, diverse, bilstm,
             bilstm_narrow, bilstm_names_dense, hashtags, ngrams_c47]
          departure: *extra

smoke:
  parts:
    bert-mlm-{language}-{scale}:
      command: bert --corpus hateval-{language} --encoder {bert} --limit 200
      minutes: 0.4
  every: {set: {training.limit: 200, training.epochs: 1}, pace: 0.1}
  datasets:
    hateval-en: {words: {bert: bert-tiny}, only: [mlm, ngrams]}
    hateval-en-b: {only: []}
    hateval-es: {only: [ngrams_c4]}
    hateval-es-b: {only: []}
