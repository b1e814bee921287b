extends: cnn0
description: cnn0 with embeddings of 256 (Zhou's CNN1)

encoder:
  width: 256
