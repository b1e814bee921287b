description: 22,036 Gab posts, the training file of the Gab Hate Corpus
source: https://osf.io/edua3/
citation: >-
  Kennedy, Atari, Davani and others (2022), Introducing the Gab Hate Corpus: Defining and Applying
  Hate-Based Rhetoric to Social Media Posts at Scale
licence: CC BY 4.0, known at second hand from a copy
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: ghc/ghc_train.tsv
      url: https://raw.githubusercontent.com/liuchaoqun/hate-speech-datasets/98f3ee8104cf87bb91ed3e64c31a3097b9f8de84/GabHateCorpus/Data/ghc_train.tsv
      sha256: c82a27336560d3a6822a4cc3f92856481af5fd63aa2ce8d0ca644d440d351d43
# A post is hateful if it attacks human dignity or calls for violence.
label_columns: [hd, cv]
labels: {"00": not_hateful, "01": hateful, "10": hateful, "11": hateful}
attributes:
  call_for_violence: [cv]
  vulgarity: [vo]
