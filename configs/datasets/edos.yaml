description: 20,000 Gab and Reddit posts, labelled for sexism by annotators for Kirk et al.
source: https://github.com/rewire-online/edos
citation: >-
  Kirk, Yin, Vidgen and Röttger (2023), SemEval-2023 Task 10: Explainable Detection of Online
  Sexism
licence: CC0
caveat: EDOS labels sexism alone, so a post that is not sexist may hold other hate or threats.
task:
  classes: [not_sexist, sexist]
  hateful: [sexist]
splits:
  all:
    - path: edos/edos_labelled_aggregated.csv
      url: https://raw.githubusercontent.com/rewire-online/edos/b1f1fbcca9d42de0395432ada8fcfb5c35f68c77/data/edos_labelled_aggregated.csv
      sha256: 607bdbb766e1803a28f0eb8fc21c14b6b9dfa20039f726ba6767438584b47f9b
split_column: split
label_columns: [label_sexist]
labels: {not sexist: not_sexist}
attributes:
  sexist_threat: [label_category]
votes_for: ["1. threats, plans to harm and incitement"]
