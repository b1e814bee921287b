description: 20,000 comments from Wikipedia's talk pages, labelled for toxicity and not for hate
source: https://github.com/ipavlopoulos/context_toxicity
citation: >-
  Pavlopoulos, Sorensen, Dixon, Thain and Androutsopoulos (2020), Toxicity Detection: Does Context
  Really Matter?
licence: Apache 2.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: wikitalk/gn.csv
      url: https://raw.githubusercontent.com/ipavlopoulos/context_toxicity/5df49c294e6a41f0ba351e65fda7c315aa4cc168/data/CAT_LARGE/gn.csv
      sha256: def84ddcff46dfd628e3d37c9c81b9cb81d7cf35e82197212a5758c0d24fb667
      more:
        - path: wikitalk/gc.csv
          url: https://raw.githubusercontent.com/ipavlopoulos/context_toxicity/5df49c294e6a41f0ba351e65fda7c315aa4cc168/data/CAT_LARGE/gc.csv
          sha256: 7939002c35bfdaf4c406e8fb7e206dfe5a6801b24f60bf6faa51442a26701dea
label_columns: []
attributes:
  toxicity: [label]
