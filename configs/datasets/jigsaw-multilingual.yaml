description: 8,000 Spanish, Italian and Turkish Wikipedia comments, toxic or not, with no training split
source: https://www.kaggle.com/c/jigsaw-multilingual-toxic-comment-classification
citation: Jigsaw (2020), Multilingual Toxic Comment Classification
licence: Not checked, so no ready model learns from it
caveat: >-
  'jigsaw-multilingual' is a copy of the challenge's validation file, cut in two, so figures on it
  cannot be compared with the challenge's.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: jigsaw-multilingual/validation.csv
      url: https://raw.githubusercontent.com/Chirag1994/MultiLingual-Toxic-Comment-Classification/5801d6aeb8c1188ccd334587dcb337331ec974c9/input/validation.csv
      sha256: 298183523e5bf04ee91ade5721ba6a48a63c25b984de564dbd447f992c9e835a
      layout: jigsaw_multilingual
id_column: id
split_column: split
label_columns: []
attributes:
  toxicity: [toxic]
