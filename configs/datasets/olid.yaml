description: 14,100 English tweets, labelled offensive or not by crowd workers for Zampieri et al.
source: https://sites.google.com/site/offensevalsharedtask/olid
citation: >-
  Zampieri et al. (2019), Predicting the Type and Target of Offensive Posts in Social Media
licence: Cite the paper
caveat: OLID marks what is offensive, and does not tell hate from other offence.
task:
  classes: [not_offensive, offensive]
  hateful: [offensive]
splits:
  train:
    - {path: olid/olid-training-v1.0.tsv}
  test:
    - {path: olid/testset-levela.tsv, labels: {path: olid/labels-levela.csv}}
id_column: id
text_column: tweet
label_columns: [subtask_a]
labels: {"NOT": not_offensive, "OFF": offensive}
