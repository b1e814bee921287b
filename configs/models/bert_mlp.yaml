extends: bert
description: BERT's pooled output under a dense layer of 512 units

head:
  type: pooled
  dense_units: [512]
