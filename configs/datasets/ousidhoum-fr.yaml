description: 4,014 French tweets, labelled by the annotators of Ousidhoum et al.
source: https://github.com/paul-rottger/efficient-low-resource-hate-detection
citation: >-
  Ousidhoum, Lin, Zhang, Song and Yeung (2019), Multilingual and Multi-Aspect Hate Speech
  Analysis;
  sampled by Röttger et al. (2022)
licence: MIT
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: other-languages/ous19_fr/train_2014.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_fr/train_2014.csv
      sha256: 9704fc776ed01e687cec7bfdf466d71aae14964c928ceee0c9c344341b3b481c
  validation:
    - path: other-languages/ous19_fr/dev_500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_fr/dev_500.csv
      sha256: 96b07acabd03c7da2e930bc22fc23f12c8b1a7f860b64daf4669ce2ae9acb979
  test:
    - path: other-languages/ous19_fr/test_1500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_fr/test_1500.csv
      sha256: ef365f64c0ce07a848e3922c0a02dccb7c3980dadd7a639167d309b0908cea29
labels: {"0": not_hateful, "1": hateful}
