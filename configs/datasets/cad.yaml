description: 18,110 Reddit posts and comments, labelled for abuse of an identity, an affiliation or a person
source: https://github.com/dongpng/cad_naacl2021
citation: >-
  Vidgen, Nguyen, Margetts, Rossini and Tromble (2021), Introducing CAD: the Contextual Abuse Dataset
licence: CC BY 4.0, known at second hand from a copy
caveat: The annotators of 'cad' saw each comment's thread, so some labels cannot be told from the text alone.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: cad/cad_v1_1_train.tsv
      url: https://raw.githubusercontent.com/NoamElul/cis-5300-final/3c569a14950d76b911d6444953a3d617d99f60cd/data/reddit-abusive-comments/cad_v1_1_train.tsv
      sha256: 139b4d21be0f6b6c372dbfc8015eb18753e11025e3251f92eebd2ffb9d27fe17
      layout: cad
  validation:
    - path: cad/cad_v1_1_dev.tsv
      url: https://raw.githubusercontent.com/NoamElul/cis-5300-final/3c569a14950d76b911d6444953a3d617d99f60cd/data/reddit-abusive-comments/cad_v1_1_dev.tsv
      sha256: 71f84da6ed1d52ec0e8e478e5428167c86bbb3686c34a54b81c222185ff7ec59
      layout: cad
id_column: id
label_columns: [IdentityDirectedAbuse]
labels: {"0": not_hateful, "1": hateful}
attributes:
  affiliation_attack: [AffiliationDirectedAbuse]
  personal_attack: [PersonDirectedAbuse]
  counter_speech: [CounterSpeech]
