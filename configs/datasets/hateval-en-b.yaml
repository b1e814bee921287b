description: English tweets about women and immigrants, labelled for HatEval, task B
source: https://competitions.codalab.org/competitions/19935
citation: >-
  Basile et al. (2019), SemEval-2019 Task 5: Multilingual Detection of Hate Speech Against
  Immigrants and Women in Twitter
licence: CC BY-NC 4.0
test_caveat: >-
  HatEval's official English test set was labelled to another standard than its training set,
  so figures on it are far below those on dev.
task:
  classes: [not_hateful, hate_group, hate_group_aggressive, hate_person, hate_person_aggressive]
  hateful: [hate_group, hate_group_aggressive, hate_person, hate_person_aggressive]
  facets:
    HS: [hate_group, hate_group_aggressive, hate_person, hate_person_aggressive]
    TR: [hate_person, hate_person_aggressive]
    AG: [hate_group_aggressive, hate_person_aggressive]
splits:
  train:
    - {path: hateval/train_en.tsv, no_quotes: true}
    - {path: hateval/hateval2019_en_train.csv}
  validation:
    - {path: hateval/dev_en.tsv, no_quotes: true}
    - {path: hateval/hateval2019_en_dev.csv}
  test:
    - {path: hateval/hateval2019_en_test.csv}
optional: [test]
id_column: id
label_columns: [HS, TR, AG]
labels:
  "000": not_hateful
  "100": hate_group
  "101": hate_group_aggressive
  "110": hate_person
  "111": hate_person_aggressive
