description: 3,815 Polish functional test cases by Röttger et al., for testing only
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
    - path: multilingual-hatecheck/hatecheck_cases_final_polish.csv
      url: https://raw.githubusercontent.com/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0/MHC%20Final%20Cases/hatecheck_cases_final_polish.csv
      sha256: 88b8f9cfe4484f2e7543a7b28983b10f5942f04cc87c904c653a01318b7d1c04
id_column: mhc_case_id
text_column: test_case
label_columns: [label_gold]
labels: {non-hateful: not_hateful}
