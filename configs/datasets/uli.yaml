description: 7,713 Hindi tweets, labelled for gendered abuse by annotators for Arora et al.
source: https://github.com/tattle-made/uli_dataset
citation: >-
  Arora, Jinadoss, Arora and others (2023), The Uli Dataset: An Exercise in Experience Led
  Annotation of oGBV
licence: CC BY 4.0
caveat: >-
  'uli' labels gendered abuse alone, so a tweet that is not hateful there may hold other hate. Most
  of its training tweets had one rater.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: uli/train_hi_l1.csv
      url: https://raw.githubusercontent.com/tattle-made/uli_dataset/4031ff80e4a0852ba6c982b4833b28909be01f52/training/train_hi_l1.csv
      sha256: b2494309d512cd888e60d0e5fa537c197bc2971e83b70ed6cbd9146180272747
      layout: uli
      more:
        - path: uli/train_hi_l3.csv
          url: https://raw.githubusercontent.com/tattle-made/uli_dataset/4031ff80e4a0852ba6c982b4833b28909be01f52/training/train_hi_l3.csv
          sha256: cc2e2adfcf25f8e5f77245cc2ccac6b6cc0473e3e390ef2bf135b6664375a5af
  test:
    - path: uli/test_hi_l1.csv
      url: https://raw.githubusercontent.com/tattle-made/uli_dataset/4031ff80e4a0852ba6c982b4833b28909be01f52/testing/test_hi_l1.csv
      sha256: abdc157050d6b7d8750931a6b6c3ac50188ac254803dde9184d827944f3b8174
      layout: uli
      more:
        - path: uli/test_hi_l3.csv
          url: https://raw.githubusercontent.com/tattle-made/uli_dataset/4031ff80e4a0852ba6c982b4833b28909be01f52/testing/test_hi_l3.csv
          sha256: 4c604d4f4bf03dcaa60ea918038622ad479f4b0f3e83d844396802fa3995e9bc
label_columns: []
attributes:
  toxicity: [gendered, explicit]
  gendered_abuse: [gendered]
hateful_from: gendered_abuse
