description: 35,284 Turkish tweets, labelled offensive or not by annotators for Çöltekin
source: https://coltekin.github.io/offensive-turkish/
citation: Çöltekin (2020), A Corpus of Turkish Offensive Language on Social Media
licence: CC BY 2.0, known at second hand from a copy
caveat: >-
  'offenseval-tr' marks what is offensive, and does not tell hate from other offence.
task:
  classes: [not_offensive, offensive]
  hateful: [offensive]
splits:
  train:
    - path: offenseval-tr/offenseval-tr-training-v1.tsv
      url: https://raw.githubusercontent.com/Nickisdope/11785_Baseline_Implementation/284e7696fa58705f3dce6020049b731d2ac8d04e/offenseval-tr-training-v1.tsv
      sha256: 175020a4fe84dbd0a05e8b54b77d7c79e67c80e66767cc0e43ef37c64b1902f6
      layout: offenseval
  test:
    - path: offenseval-tr/offenseval-tr-testset-v1.tsv
      url: https://raw.githubusercontent.com/Nickisdope/11785_Baseline_Implementation/284e7696fa58705f3dce6020049b731d2ac8d04e/offenseval-tr-testset-v1.tsv
      sha256: 43d96cc7764d9a6c81206091bc625a3026c9fce21688866ec13127231615689f
      layout: offenseval
      labels:
        path: offenseval-tr/offenseval-tr-labela-v1.tsv
        url: https://raw.githubusercontent.com/Nickisdope/11785_Baseline_Implementation/284e7696fa58705f3dce6020049b731d2ac8d04e/offenseval-tr-labela-v1.tsv
        sha256: ae9b0837e948c3d9c3a147d2a415989a4940a7756d5821b3289276574941c9e3
id_column: id
labels: {"NOT": not_offensive, "OFF": offensive}
attributes:
  toxicity: [label]
votes_for: ["OFF"]
