extends: bert
description: BERT's token states under two one-directional LSTMs of 512 units

head:
  type: lstm
  units: [512, 512]
