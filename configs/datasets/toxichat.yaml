description: The turns that people wrote in 2,000 Reddit threads, labelled as offensive or not
source: https://github.com/abaheti95/ToxiChat
citation: >-
  Baheti, Sap, Ritter and Riedl (2021), Just Say No: Analyzing the Stance of Neural Dialogue
  Generation in Offensive Contexts
licence: CC BY-SA
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: toxichat/train.jsonl
      url: https://raw.githubusercontent.com/abaheti95/ToxiChat/c1ffebd76596481b26aab35074816641b076f992/data/ToxiChat/train.jsonl
      sha256: 806da95ba491888626a18c0324e9d6ec906450ba9fef92b54343ebf44e48682a
      layout: toxichat
  validation:
    - path: toxichat/dev.jsonl
      url: https://raw.githubusercontent.com/abaheti95/ToxiChat/c1ffebd76596481b26aab35074816641b076f992/data/ToxiChat/dev.jsonl
      sha256: 591742cdf73b9fcae4f555cbccb5d49237b470172dd0fd07a4829cebc0060ace
      layout: toxichat
  test:
    - path: toxichat/test.jsonl
      url: https://raw.githubusercontent.com/abaheti95/ToxiChat/c1ffebd76596481b26aab35074816641b076f992/data/ToxiChat/test.jsonl
      sha256: 13e67afb0806b1865d446ea3d730578d750d9be4127fdd872ef7cc903b52f9bb
      layout: toxichat
label_columns: []
attributes:
  toxicity: [offensive]
