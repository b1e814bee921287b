description: 3,728 English functional test cases by Röttger et al., for testing only
source: https://github.com/paul-rottger/hatecheck-data
citation: >-
  Röttger et al. (2021), HateCheck: Functional Tests for Hate Speech Detection Models
licence: CC BY 4.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  test:
    - path: hatecheck/test_suite_cases.csv
      url: https://raw.githubusercontent.com/paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612/test_suite_cases.csv
      sha256: ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf
id_column: case_id
text_column: test_case
label_columns: [label_gold]
labels: {non-hateful: not_hateful}
