description: 2,913 messages that people typed to two chat programs, with the share of raters who found abuse
source: https://github.com/amandacurry/convabuse
citation: >-
  Cercas Curry, Abercrombie and Rieser (2021), ConvAbuse: Data, Analysis, and Benchmarks for Nuanced
  Abuse Detection in Conversational AI
licence: CC BY 4.0
caveat: The raters of 'convabuse' saw the turns before each message, which are left out here.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: convabuse/ConvAbuseEMNLPfull.csv
      url: https://raw.githubusercontent.com/amandacurry/convabuse/c0a9469f48956e868276c605d499010ea3c7c0d0/1_full/ConvAbuseEMNLPfull.csv
      sha256: c054ed30375651cd234930eada705fee6fcad79f86bdca45c1e557284b6b1af4
      layout: convabuse
label_columns: []
attributes:
  toxicity: [abuse]
  sexual_harassment: [type.sex_harassment]
