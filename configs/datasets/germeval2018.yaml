description: 8,541 German tweets, labelled by the organisers of GermEval 2018
source: https://github.com/uds-lsv/GermEval-2018-Data
citation: >-
  Wiegand, Siegel and Ruppenhofer (2018), Overview of the GermEval 2018 Shared Task on the
  Identification of Offensive Language
licence: CC BY 4.0
caveat: GermEval has no class for hate, so its gravest, 'abuse', stands in for it.
task:
  classes: [other, profanity, insult, abuse]
  hateful: [abuse]
splits:
  train:
    - path: germeval2018/germeval2018.training.txt
      url: https://raw.githubusercontent.com/uds-lsv/GermEval-2018-Data/9877472d39523effd54cd079b4c61157ed141508/germeval2018.training.txt
      sha256: 0f88c63a344e1ab69c5407aa539d1612cd82a96b51ebd6bd613dc70ff9fef03e
      layout: offences
  test:
    - path: germeval2018/germeval2018.test.txt
      url: https://raw.githubusercontent.com/uds-lsv/GermEval-2018-Data/9877472d39523effd54cd079b4c61157ed141508/germeval2018.test.txt
      sha256: 45f31510b305d080a933d4087b8d34f7a5e4087141718955b90357ca730074f2
      layout: offences
label_columns: [fine]
labels: {OTHER: other, PROFANITY: profanity, INSULT: insult, ABUSE: abuse}
attributes:
  toxicity: [coarse]
votes_for: [OFFENSE]
