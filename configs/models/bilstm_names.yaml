extends: bilstm_attention
description: bilstm_attention, with attention over the pieces of mentioned names (MITRE)

features:
  names: pretrained/names
