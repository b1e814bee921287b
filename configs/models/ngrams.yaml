description: Logistic regression on word and character n-grams, fitted by Liblinear (MITRE)
citation: >-
  MITRE at SemEval-2019 Task 5: Transfer Learning for Multilingual Hate Speech Detection (2019)

text:
  # A bag of n-grams needs no windows.
  max_length: 10000000

encoder:
  default_sources: [ngrams]
  word_ngrams: [1, 2, 3]
  character_ngrams: [7]
  skip_bigrams: 0
  min_count: 1
  max_words: 2000000

head:
  type: pooled
  dropout: 0.0

output:
  type: sigmoid
  tune_threshold: true

training:
  solver: liblinear
  class_weight_power: 0.0

paper:
  data:
    protocol: mitre
