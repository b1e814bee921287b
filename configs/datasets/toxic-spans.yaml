description: 16,100 rude comments on news sites, with the share of raters who marked each kind
source: https://github.com/ipavlopoulos/toxic_spans
citation: >-
  Pavlopoulos, Laugier, Xenos, Sorensen and Androutsopoulos (2022), From the Detection of Toxic
  Spans in Online Discussions to the Analysis of Toxic-to-Civil Transfer
licence: CC0
caveat: Every comment of 'toxic-spans' had been rated toxic before, so it holds no ordinary traffic.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: toxic-spans/comments.csv
      url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/data/comments.csv
      sha256: 76cd6ebd10a890d269c0a7e5e451f3da12375219906f314fd9cfb1e18b1a905f
      layout: rated_spans
      more:
        - path: toxic-spans/annotations.csv
          url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/data/annotations.csv
          sha256: f67725aa9de73cd4ef9050222f6ae985ef0e33e8da89cb8137ffeb9a1d0fc32b
        - path: toxic-spans/spans.csv
          url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/data/spans.csv
          sha256: 389c6964db5d96d79ecfe038aa4ffe04abafd64b6d6427fbad4ec7fb2c7672aa
        - path: toxic-spans/tsd_trial.csv
          url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/SemEval2021/data/tsd_trial.csv
          sha256: 6bb8e9a16470c0269ac8727fd8bb77df68d8fb27955d9f5ff29ad724505622e8
        - path: toxic-spans/tsd_test.csv
          url: https://raw.githubusercontent.com/ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/SemEval2021/data/tsd_test.csv
          sha256: 74f4dd086667fdad6198539ff9201d1f25f3a94c5169da1e7643a949974bf6b8
id_column: comment_id
text_column: comment_text
split_column: split
label_columns: []
attributes:
  toxicity: [toxic]
  insult: [insult]
  profanity: [profanity]
  threat: [threat]
  identity_attack: [identity]
