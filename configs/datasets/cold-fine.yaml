description: COLD's 5,323 Chinese test comments with their finer labels, for testing only
source: https://github.com/thu-coai/COLDataset
citation: >-
  Deng, Zhou, Sun and others (2022), COLD: A Benchmark for Chinese Offensive Language Detection
licence: Apache 2.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  test:
    - path: cold/test.csv
      url: https://raw.githubusercontent.com/thu-coai/COLDataset/a0c55a945497ab58e94aef491180e1cf88ffb864/COLDataset/test.csv
      sha256: b06d31481f0d558b6dc8140408938abe8dba8083cd9976b4ba8f5c837fbe78ed
      layout: cold
label_columns: []
attributes:
  toxicity: [label]
  identity_attack: [group]
  personal_attack: [person]
  counter_speech: [counter_speech]
hateful_from: identity_attack
