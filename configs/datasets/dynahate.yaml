description: 41,144 English entries, written and labelled by annotators for Vidgen et al.
source: https://github.com/bvidgen/Dynamically-Generated-Hate-Speech-Dataset
citation: >-
  Vidgen, Thrush, Waseem and Kiela (2021), Learning from the Worst: Dynamically Generated Datasets
  to Improve Online Hate Detection
licence: Cite the paper
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: dynahate/dynahate.csv
      url: https://raw.githubusercontent.com/bvidgen/Dynamically-Generated-Hate-Speech-Dataset/dcc7603e13172221a964eaf3f93d9d5460dc4e08/Dynamically%20Generated%20Hate%20Dataset%20v0.2.3.csv
      # Version 0.2.3, and the part of it that can be rebuilt from Röttger et al. (2022).
      rows: [41144, 41115]
split_column: split
labels: {nothate: not_hateful, hate: hateful}
kept_out: [hatecheck]
