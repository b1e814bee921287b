description: 5,912 English entries with emoji, written and labelled by annotators for Kirk et al.
source: https://github.com/HannahKirk/Hatemoji
citation: >-
  Kirk, Vidgen, Röttger, Thrush and Hale (2022), Hatemoji: A Test Suite and Adversarially-Generated
  Dataset for Benchmarking and Detecting Emoji-Based Hate
licence: CC BY 4.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: hatemoji/train.csv
      url: https://raw.githubusercontent.com/HannahKirk/Hatemoji/a626f63216158748d072e581efc00267031f4404/HatemojiBuild/train.csv
      sha256: 2255818a5b10153876320068451be582ed876a2eefb22a250bd2f6478d1815e5
  validation:
    - path: hatemoji/validation.csv
      url: https://raw.githubusercontent.com/HannahKirk/Hatemoji/a626f63216158748d072e581efc00267031f4404/HatemojiBuild/validation.csv
      sha256: 721094d44fceb923a0b3897935126a654bbb1f092b1fed6a74d80e4a845c6f43
  test:
    - path: hatemoji/test.csv
      url: https://raw.githubusercontent.com/HannahKirk/Hatemoji/a626f63216158748d072e581efc00267031f4404/HatemojiBuild/test.csv
      sha256: 4b067b445c6445dbd4036d7c75dde21f72928bfd31db63d1c53d66226c53be99
label_columns: [label_gold]
labels: {"0": not_hateful, "1": hateful}
