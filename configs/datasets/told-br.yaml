description: 21,000 Brazilian tweets, with three annotators' votes on six kinds of toxicity
source: https://github.com/JAugusto97/ToLD-Br
citation: >-
  Leite, Silva, Bontcheva and Scarton (2020), Toxic Language Detection in Social Media for
  Brazilian Portuguese
licence: CC BY-SA 4.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: told-br/ToLD-BR.csv
      url: https://raw.githubusercontent.com/JAugusto97/ToLD-Br/7804082d06a42b791c456b37a8a80ed9b731198c/ToLD-BR.csv
      sha256: a905b90d5886b9c80d737aa26c41dd29077155f23b9b857080634a78f8203c90
label_columns: []
raters: 3
attributes:
  toxicity: [homophobia, obscene, insult, racism, misogyny, xenophobia]
  insult: [insult]
  profanity: [obscene]
  identity_attack: [homophobia, racism, misogyny, xenophobia]
hateful_from: identity_attack
