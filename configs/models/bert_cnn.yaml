extends: bert
description: BERT's token states under two convolutions, max pooling and a dense layer

head:
  type: cnn
  filters: [32, 64]
  kernel_size: 2
  dense_units: [512]
