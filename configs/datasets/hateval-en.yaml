description: English tweets about women and immigrants, labelled for HatEval, task A
source: https://competitions.codalab.org/competitions/19935
citation: >-
  Basile et al. (2019), SemEval-2019 Task 5: Multilingual Detection of Hate Speech Against
  Immigrants and Women in Twitter; Barbieri et al. (2020), TweetEval
licence: CC BY-NC 4.0
test_caveat: >-
  HatEval's official English test set was labelled to another standard than its training set,
  so figures on it are far below those on dev.
finer: hateval-en-b
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  train:
    - {path: hateval/train_en.tsv, no_quotes: true}
    - {path: hateval/hateval2019_en_train.csv}
    - path: tweeteval/hate/train_text.txt
      url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/hate/train_text.txt
      sha256: 6572bb3a42143128a5dfa99af8debeb0668e637c34b2d1e3140dac47316fe2c2
      plain_lines: true
      labels:
        path: tweeteval/hate/train_labels.txt
        url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/hate/train_labels.txt
        sha256: 4e8fde025a453a25c94632794254131dedeac4e57228ad64157c41571cc88f71
  validation:
    - {path: hateval/dev_en.tsv, no_quotes: true}
    - {path: hateval/hateval2019_en_dev.csv}
    - path: tweeteval/hate/val_text.txt
      url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/hate/val_text.txt
      sha256: 1ff78b1ed4c5ce43284b9eba32eb7d60c6d45d0d1b3b4d6df456ae01640764f1
      plain_lines: true
      labels:
        path: tweeteval/hate/val_labels.txt
        url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/hate/val_labels.txt
        sha256: 5092badf1a0e70036ea6264bcd0b78afc07d0f4a512fa6af34c2c4973600656b
  test:
    - {path: hateval/hateval2019_en_test.csv}
    - path: tweeteval/hate/test_text.txt
      url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/hate/test_text.txt
      sha256: bc4762876a8dd8baa55c3cd7b03108e3231a5d691e80b8b1ef97c5be31b9da9a
      plain_lines: true
      labels:
        path: tweeteval/hate/test_labels.txt
        url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/hate/test_labels.txt
        sha256: c14adca6b3627616a835c5ccea8a1cceb0235cd79417257f093eb0e16a69c62f
optional: [test]
id_column: id
label_columns: [HS]
labels: {"0": not_hateful, "1": hateful}
