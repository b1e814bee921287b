description: The dev and test posts of Social Bias Frames, with the share of raters who found each lewd or offensive
source: https://maartensap.com/social-bias-frames/
citation: >-
  Sap, Gabriel, Qin, Jurafsky, Smith and Choi (2020), Social Bias Frames: Reasoning about Social and
  Power Implications of Language
licence: CC BY 4.0, known at second hand from a copy
caveat: >-
  'sbic' splits its authors' dev and test posts again, so figures on it cannot be compared with
  published ones.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: sbic/SBIC.v2.agg.dev.csv
      url: https://raw.githubusercontent.com/shallinan1/MarcoDetoxification/9ffb7fe0b373cc862d5a430a147dd3c07b9c9fdc/datasets/sbf/SBIC.v2.agg.dev.csv
      sha256: b8fcf3a992a0de47c41191d00058c659b3e2744e2d051bbbb23d458deb5b35a2
      layout: sbic
      more:
        - path: sbic/SBIC.v2.agg.tst.csv
          url: https://raw.githubusercontent.com/shallinan1/MarcoDetoxification/9ffb7fe0b373cc862d5a430a147dd3c07b9c9fdc/datasets/sbf/SBIC.v2.agg.tst.csv
          sha256: 12982a534e60a2275f134d07038d1bfd46b252835f269959ec7ed6216f5ee53a
text_column: post
label_columns: []
attributes:
  toxicity: [offensiveYN]
  sexual_explicit: [sexYN]
