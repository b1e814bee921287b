description: 5,670 Portuguese tweets, labelled by the annotators of Fortuna et al.
source: https://github.com/paul-rottger/efficient-low-resource-hate-detection
citation: >-
  Fortuna, Rocha da Silva, Soler-Company, Wanner and Nunes (2019), A Hierarchically-Labeled
  Portuguese Hate Speech Dataset;
  sampled by Röttger et al. (2022)
licence: Not checked, so no ready model learns from it
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: other-languages/for19_pt/train_3170.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/for19_pt/train_3170.csv
      sha256: 342f8d6391781f3af4377a867c58f139fb8baa28717bbe9f8a8e2c5bdda734d1
  validation:
    - path: other-languages/for19_pt/dev_500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/for19_pt/dev_500.csv
      sha256: 5ff12e05ff5a247610a61556b8f58756134622fce0dce33999ac8facaae328b0
  test:
    - path: other-languages/for19_pt/test_2000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/for19_pt/test_2000.csv
      sha256: 6f9b2f7e5322dca560591615cfa7d0a256e69ee63815e5c35b15088a4f1215b3
labels: {"0": not_hateful, "1": hateful}
