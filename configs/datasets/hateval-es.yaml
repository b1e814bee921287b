description: Spanish tweets about women and immigrants, labelled for HatEval, task A
source: https://competitions.codalab.org/competitions/19935
citation: >-
  Basile et al. (2019), SemEval-2019 Task 5: Multilingual Detection of Hate Speech Against
  Immigrants and Women in Twitter
licence: CC BY-NC 4.0
finer: hateval-es-b
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - {path: hateval/train_es.tsv, no_quotes: true}
    - {path: hateval/hateval2019_es_train.csv}
  validation:
    - {path: hateval/dev_es.tsv, no_quotes: true}
    - {path: hateval/hateval2019_es_dev.csv}
  test:
    - {path: hateval/hateval2019_es_test.csv}
optional: [test]
id_column: id
label_columns: [HS]
labels: {"0": not_hateful, "1": hateful}
