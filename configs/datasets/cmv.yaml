description: 8,987 comments from Reddit's debates, many of them long, with no label for hate
source: https://github.com/UKPLab/naacl2018-before-name-calling-habernal-et-al
citation: >-
  Habernal, Wachsmuth, Gurevych and Stein (2018), Before Name-Calling: Dynamics and Triggers of
  Ad Hominem Fallacies in Web Argumentation
licence: Apache 2.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: cmv/sampled-threads-ah-delta-context3.tar.bz2
      url: https://raw.githubusercontent.com/UKPLab/naacl2018-before-name-calling-habernal-et-al/cf5df1973c86f2b69ad4924308f98c9dc4b532f3/experiments/sampled-threads-ah-delta-context3.tar.bz2
      sha256: 392630eac17e36f30822828b72b1fba9b83c0b9a59eec9b30283115dd82b2da1
      layout: threads
id_column: id
split_column: split
label_columns: []
attributes:
  personal_attack: [attack]
