extends: cnn0
description: cnn0 with filters of 2, 3, 4 and 5 (Zhou's CNN2)

head:
  kernel_sizes: [2, 3, 4, 5]
