description: 24,783 English tweets, labelled by CrowdFlower workers for Davidson et al.
source: https://github.com/t-davidson/hate-speech-and-offensive-language
citation: >-
  Davidson, Warmsley, Macy and Weber (2017),
  Automated Hate Speech Detection and the Problem of Offensive Language
licence: MIT
caveat: >-
  Models trained on Davidson are known to flag African-American English too often,
  so have a person review what they flag.
task:
  classes: [hateful, offensive, neither]
  hateful: [hateful]
splits:
  all:
    - path: davidson/labeled_data.csv
      url: https://raw.githubusercontent.com/t-davidson/hate-speech-and-offensive-language/cb50f7e9eb855a99abc51423bf40df0e26d6fe30/data/labeled_data.csv
      sha256: fcb8bc7c68120ae4af04a5b9acd58585513ede11e1548ebf36a5c2040b6f6281
text_column: tweet
label_columns: [class]
labels: {"0": hateful, "1": offensive, "2": neither}
