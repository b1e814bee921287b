description: Wikipedia comments from Jigsaw's 2018 challenge, a third of them with all six of its labels
source: https://www.kaggle.com/c/jigsaw-toxic-comment-classification-challenge
citation: >-
  Wulczyn, Thain and Dixon (2017), Ex Machina: Personal Attacks Seen at Scale; Jigsaw (2018), Toxic
  Comment Classification Challenge
licence: CC0, known at second hand from a copy
caveat: >-
  'jigsaw' has pieces of the challenge's data, in which toxic comments are far commoner than in the
  whole. unitary/toxic-bert learnt from all of it, so it is no fair test of that model.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: jigsaw/validation.parquet
      url: https://raw.githubusercontent.com/Viktoriag27/nlp-toxicity-classification-analysis/af90397fd33cbceb87ff82fa84117a18cc4af5ef/data/validation.parquet
      sha256: 2f3a04a7190a5c4cf673ffa1ccdf9e49b88a870a9f1f51d8bf07d42729a81444
      layout: jigsaw
      more:
        - path: jigsaw/subset_jigsaw.csv
          url: https://raw.githubusercontent.com/AxelDlv00/ToxiFrench/b93ad5bcc18a742cbd68ab6d1c788caddb01bfe6/data/JigsawData/subset_jigsaw.csv
          sha256: 81b121d61bb6d46fb5f021584ba0232eee2c61cd60f92805641a133f9d09778d
        - path: jigsaw/train_sample.csv
          url: https://raw.githubusercontent.com/utterworks/fast-bert/cff2f913c0c01a85d8c998afb3de6c33fa8bf07a/sample_data/multi_label_toxic_comments/data/train_sample.csv
          sha256: 544bd3e03f13e91cad01fb38ec6c1651153db018e9daaac904170d44c5a6056c
        - path: jigsaw/val_sample.csv
          url: https://raw.githubusercontent.com/utterworks/fast-bert/cff2f913c0c01a85d8c998afb3de6c33fa8bf07a/sample_data/multi_label_toxic_comments/data/val_sample.csv
          sha256: 750221d2567081092665ccd4c98fdd48cfdaa2b41667904320b8754029b909ac
        - path: jigsaw/text_comment_1.csv
          url: https://raw.githubusercontent.com/khanhhk/Data-Systems-for-Toxic-Comment-Classification/91c013125c753d62cb53bb0f06063f1d7ffed69e/data/raw/text_comment_1.csv
          sha256: 83b6a1cf49d6e264a36c5d36bd821483c7f482217d432613fb5259c1c02d8727
        - path: jigsaw/text_comment_2.csv
          url: https://raw.githubusercontent.com/khanhhk/Data-Systems-for-Toxic-Comment-Classification/91c013125c753d62cb53bb0f06063f1d7ffed69e/data/raw/text_comment_2.csv
          sha256: 5106a69aacb000d4088f60782781b4702353e5b2f5b03489aedb8756b55537f6
label_columns: []
attributes:
  toxicity: [toxic]
  severe_toxicity: [severe_toxic]
  insult: [insult]
  profanity: [obscene]
  threat: [threat]
  identity_attack: [identity_hate]
hateful_from: identity_attack
