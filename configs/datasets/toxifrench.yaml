description: 1,388 French forum comments, half of them toxic, labelled for Delaval et al.
source: https://github.com/AxelDlv00/ToxiFrench
citation: >-
  Delaval, Yang, Wang, Qiu and Lu (2025), ToxiFrench: Benchmarking and Enhancing Language Models via
  CoT Fine-Tuning for French Toxicity Detection
licence: MIT
caveat: >-
  'toxifrench' splits its authors' benchmark, so only figures on all of it, from a model that learnt
  none of it, can be compared with published ones.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: toxifrench/ToxiFrenchBalanced.csv
      url: https://raw.githubusercontent.com/AxelDlv00/ToxiFrench/b93ad5bcc18a742cbd68ab6d1c788caddb01bfe6/data/Benchmark/ToxiFrenchBalanced.csv
      sha256: 1aa73b9878fe62f90459e277dc7d15d04a12dba61a48f2b6d154f5c33538828f
id_column: msg_id
text_column: content
label_columns: []
attributes:
  toxicity: [label]
