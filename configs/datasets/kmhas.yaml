description: 30,715 Korean news comments, labelled for eight kinds of abuse by annotators for Lee et al.
source: https://github.com/adlnlp/K-MHaS
citation: >-
  Lee, Lim, Lee and others (2022), K-MHaS: A Multi-label Hate Speech Detection Dataset in Korean
  Online News Comment
licence: CC BY-SA 4.0
caveat: >-
  'kmhas' trains on its authors' validation file, and counts only attacks on an identity as hateful.
  Their own label of hate, which has all eight kinds, is the attribute 'toxicity'.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - path: kmhas/kmhas_valid.txt
      url: https://raw.githubusercontent.com/adlnlp/K-MHaS/ec7a7e775d650b825872f6f538fc717822cdfc1a/data/kmhas_valid.txt
      sha256: cb0df9e3cd665125b554d4c5e6f48b0801d5535ead51269134de5b85ae469c18
      layout: kmhas
  test:
    - path: kmhas/kmhas_test.txt
      url: https://raw.githubusercontent.com/adlnlp/K-MHaS/ec7a7e775d650b825872f6f538fc717822cdfc1a/data/kmhas_test.txt
      sha256: 9eaf470ee12c445817301d58672349500d6759516a730e879d36d6de17a2051a
      layout: kmhas
label_columns: []
attributes:
  toxicity: [any]
  profanity: [profanity]
  identity_attack: [origin, age, gender, race, religion]
  affiliation_attack: [politics]
  appearance_attack: [appearance]
hateful_from: identity_attack
