description: 23,192 English comments from Measuring Hate Speech, with the annotators' majority label
source: https://github.com/paul-rottger/efficient-low-resource-hate-detection
citation: >-
  Kennedy, Bacon, Sahn and von Vacano (2020), Constructing Interval Variables via Faceted Rasch
  Measurement and Multitask Deep Learning; sampled by Röttger et al. (2022)
licence: CC BY 4.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: mhs/train_20692.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ken20_en/train_20692.csv
      sha256: c57570f6c3adf62ac9ed7e26cff5bcd1ea2e56fbfac647dd102de10f764e810d
  validation:
    - path: mhs/dev_500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ken20_en/dev_500.csv
      sha256: 7f24be3a19943ca12b62540a89109a8c830d2915822113832d9f8fd218365e55
  test:
    - path: mhs/test_2000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ken20_en/test_2000.csv
      sha256: f903b7b24535608e2b1201fdd9cd62da6b05fa1e8d9f6be47925fee7bf7017fd
labels: {"0": not_hateful, "1": hateful}
