description: 3,378 Mandarin functional test cases by Röttger et al., for testing only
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
    - path: multilingual-hatecheck/hatecheck_cases_final_mandarin.csv
      url: https://raw.githubusercontent.com/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0/MHC%20Final%20Cases/hatecheck_cases_final_mandarin.csv
      sha256: d094336d73fb3b2817a04cac226687fcf91cb914deccd4d4096a85cf4a147414
id_column: mhc_case_id
text_column: test_case
label_columns: [label_gold]
labels: {non-hateful: not_hateful}
