description: 8,100 Italian tweets, labelled by the annotators of Sanguinetti et al.
source: https://github.com/paul-rottger/efficient-low-resource-hate-detection
citation: >-
  Sanguinetti et al. (2020), HaSpeeDe 2 @ EVALITA2020: Overview of the EVALITA 2020 Hate Speech
  Detection Task;
  sampled by Röttger et al. (2022)
licence: Not checked, so no ready model learns from it
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: other-languages/san20_it/train_5600.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/san20_it/train_5600.csv
      sha256: b1ba4c2709036c2f2f339ca5d5b0d3979b3c227ea6e6700128a48fbf04b2b7b3
  validation:
    - path: other-languages/san20_it/dev_500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/san20_it/dev_500.csv
      sha256: 974d27bc80e96af66d8b9c4a6f85ed75848bd31d71d96063b122b7abece70c53
  test:
    - path: other-languages/san20_it/test_2000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/san20_it/test_2000.csv
      sha256: 79d11b59bc8fc4802aef0d393fd0658bd4f93ca322c8463e8a7ebfef326f4ae1
labels: {"0": not_hateful, "1": hateful}
