description: 3,765 Dutch functional test cases by Röttger et al., for testing only
source: https://github.com/rewire-online/multilingual-hatecheck
citation: >-
  Röttger, Seelawi, Nozza, Talat and Vidgen (2022), Multilingual HateCheck: Functional Tests for
  Multilingual Hate Speech Detection Models
licence: CC BY 4.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  test:
    - path: multilingual-hatecheck/hatecheck_cases_final_dutch.csv
      url: https://raw.githubusercontent.com/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0/MHC%20Final%20Cases/hatecheck_cases_final_dutch.csv
      sha256: df67042194bf33837e77126aa994e01201d84edec8f0b46acec8fed0322d595d
id_column: mhc_case_id
text_column: test_case
label_columns: [label_gold]
labels: {non-hateful: not_hateful}
