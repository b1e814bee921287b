description: 3,353 Arabic tweets, labelled by the annotators of Ousidhoum et al.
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
    - path: other-languages/ous19_ar/train_2053.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_ar/train_2053.csv
      sha256: 5d317c14520103ca554602af7f22351ed337ba5c092d246d266f31a8ee89afe8
  validation:
    - path: other-languages/ous19_ar/dev_300.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_ar/dev_300.csv
      sha256: eb3dc3f7b7ed664e8485fc42136284c696edd85ee1c6a896649393437cab85a0
  test:
    - path: other-languages/ous19_ar/test_1000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_ar/test_1000.csv
      sha256: e8539e00ad7da703fdea704c8fc44677d6ba16fd50d2914f33a9fbca5aa93588
labels: {"0": not_hateful, "1": hateful}
