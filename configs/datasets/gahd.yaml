description: 10,996 German entries, written and labelled by annotators for Goldzycher et al.
source: https://github.com/jagol/gahd
citation: >-
  Goldzycher, Röttger and Schneider (2024), Improving Adversarial Data Collection by Supporting
  Annotators: Lessons from GAHD, a German Hate Speech Dataset
licence: CC BY 4.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: gahd/gahd.csv
      url: https://raw.githubusercontent.com/jagol/gahd/2a4e919d5208d99a885824c63583d898d02ca1a1/gahd.csv
      sha256: a1ba022786b198f0d2145c0ee8cbe4d65a1d3aadb81105ac55684b79d3ed650b
split_column: split
labels: {"0": not_hateful, "1": hateful}
kept_out: [hatecheck-de]
