extends: bert_adapter
description: BERT under five softmax heads that are trained to differ (MITRE)

output:
  type: diverse
  heads: 5
  diversity: 0.1
