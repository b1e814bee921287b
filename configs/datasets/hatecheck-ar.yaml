description: 3,570 Arabic functional test cases by Röttger et al., for testing only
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
    - path: multilingual-hatecheck/hatecheck_cases_final_arabic.csv
      url: https://raw.githubusercontent.com/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0/MHC%20Final%20Cases/hatecheck_cases_final_arabic.csv
      sha256: 134d39c3b691801e24ab53fb14d3214fea69eb2b3c5288b3f00e31ca0ece1bee
id_column: mhc_case_id
text_column: test_case
label_columns: [label_gold]
labels: {non-hateful: not_hateful}
