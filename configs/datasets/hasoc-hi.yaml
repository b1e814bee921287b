description: 4,594 Hindi tweets, labelled by the annotators of Modha et al.
source: https://github.com/paul-rottger/efficient-low-resource-hate-detection
citation: >-
  Modha et al. (2021), Overview of the HASOC Subtrack at FIRE 2021;
  sampled by Röttger et al. (2022)
licence: Not checked, so no ready model learns from it
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: other-languages/has21_hi/train_2094.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/has21_hi/train_2094.csv
      sha256: 2b940d5d2647f44a2f11a1d820122473b799e0e4024787c4594ada81a252e45f
  validation:
    - path: other-languages/has21_hi/dev_500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/has21_hi/dev_500.csv
      sha256: 91a1ed170a399bce1f8e3d12c841c212079cb27a05a65e3040051d12a11e548c
  test:
    - path: other-languages/has21_hi/test_2000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/has21_hi/test_2000.csv
      sha256: 08c399eba2e6427a5c6ea9e3fdbc02628aab50219c19872f75e55fc9cd4bcf5a
labels: {"0": not_hateful, "1": hateful}
