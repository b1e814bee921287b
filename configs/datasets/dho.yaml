description: Mnassri's merge of Davidson, HatEval English and OLID, pooled and split again
source: Made from davidson, hateval-en and olid
citation: >-
  Mnassri, Rajapaksha, Farahbakhsh and Crespi (2022),
  BERT-based Ensemble Approaches for Hate Speech Detection
licence: Those of its three parts
caveat: >-
  In DHO a tweet's source predicts its class, and many HatEval tweets filed under 'neither' are
  offensive, so read the figures for each source too.
task:
  classes: [hateful, offensive, neither]
  hateful: [hateful]
# The paper gives no mapping. This one yields the class shares that its figures imply.
merge:
  davidson: {}
  hateval-en: {not_hateful: neither}
  olid: {not_offensive: neither}
