extends: deepmoji
description: DeepMoji, fine-tuned one layer at a time by chain-thaw (MITRE)

encoder:
  frozen: false

training:
  chain_thaw: true
  epochs: 2
  patience: 1
