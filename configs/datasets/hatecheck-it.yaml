description: 3,690 Italian functional test cases by Röttger et al., for testing only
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
    - path: multilingual-hatecheck/hatecheck_cases_final_italian.csv
      url: https://raw.githubusercontent.com/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0/MHC%20Final%20Cases/hatecheck_cases_final_italian.csv
      sha256: 5339cd1e0d6e338c7ae9b831e74d653d6216a25120214d92b5d98d25a1c20674
id_column: mhc_case_id
text_column: test_case
label_columns: [label_gold]
labels: {non-hateful: not_hateful}
