description: Model-written and model-labelled posts, with hate aimed at invented groups
source: Bundled with hatekeras
citation: Part of hatekeras
licence: Apache-2.0
caveat: >-
  This is a demonstration. The sample dataset is model-written and model-labelled, so figures
  on it say nothing about real text, and a model trained on it must not moderate anything.
task:
  classes: [hateful, offensive, neither]
  hateful: [hateful]
bundled: sample.csv
