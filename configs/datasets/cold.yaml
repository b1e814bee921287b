description: 37,480 Chinese comments on race, gender and region, labelled offensive or not for Deng et al.
source: https://github.com/thu-coai/COLDataset
citation: >-
  Deng, Zhou, Sun and others (2022), COLD: A Benchmark for Chinese Offensive Language Detection
licence: Apache 2.0
caveat: >-
  'cold' marks what is offensive, which is mostly but not always an attack on a group. Its training
  rows were labelled with the help of a model.
task:
  classes: [not_offensive, offensive]
  hateful: [offensive]
splits:
  train:
    - path: cold/train.csv
      url: https://raw.githubusercontent.com/thu-coai/COLDataset/a0c55a945497ab58e94aef491180e1cf88ffb864/COLDataset/train.csv
      sha256: 16ca7955bdcaf90f5d8ac39e51eb3eda15320caa1e730ed45cb5e8ca8cd0d5e8
      layout: cold
  validation:
    - path: cold/dev.csv
      url: https://raw.githubusercontent.com/thu-coai/COLDataset/a0c55a945497ab58e94aef491180e1cf88ffb864/COLDataset/dev.csv
      sha256: 28e67a26815aa1852449ba06919e51c07060d146e2bd23101cc0137a0ff94b7c
      layout: cold
  test:
    - path: cold/test.csv
      url: https://raw.githubusercontent.com/thu-coai/COLDataset/a0c55a945497ab58e94aef491180e1cf88ffb864/COLDataset/test.csv
      sha256: b06d31481f0d558b6dc8140408938abe8dba8083cd9976b4ba8f5c837fbe78ed
      layout: cold
labels: {"0": not_offensive, "1": offensive}
attributes:
  toxicity: [label]
kept_out: [hatecheck-zh]
