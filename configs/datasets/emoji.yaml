description: 50,000 English tweets, each with the emoji that its author used, for pre-training
source: https://github.com/cardiffnlp/tweeteval
citation: >-
  Barbieri et al. (2018), SemEval 2018 Task 2: Multilingual Emoji Prediction; as in TweetEval
  (Barbieri et al. 2020)
licence: Twitter's terms
task:
  classes: [❤, 😍, 😂, 💕, 🔥, 😊, 😎, ✨, 💙, 😘, 📷, 🇺🇸, ☀, 💜, 😉, 💯, 😁, 🎄, 📸, 😜]
  hateful: []
splits:
  train:
    - path: tweeteval/emoji/train_text.txt
      url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/emoji/train_text.txt
      sha256: eacb6b0ee1fe2803d72a009c2e731fe07659f604318a979951d2f07c23c564a1
      plain_lines: true
      labels:
        path: tweeteval/emoji/train_labels.txt
        url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/emoji/train_labels.txt
        sha256: daee7da826683dbfa50ad3a29c60bc527e498f06c70eabee3745a99cc37ab3a5
  validation:
    - path: tweeteval/emoji/val_text.txt
      url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/emoji/val_text.txt
      sha256: 3bc3742d6af404cea792671878684d110f3bc02fd79a2e34643789a521d81a26
      plain_lines: true
      labels:
        path: tweeteval/emoji/val_labels.txt
        url: https://raw.githubusercontent.com/cardiffnlp/tweeteval/4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66/datasets/emoji/val_labels.txt
        sha256: 21ba456f688668d049ff0fb1fa04469ee684cf4e2467c71d2c3fe5ca2ba1bd1a
labels: {"0": ❤, "1": 😍, "2": 😂, "3": 💕, "4": 🔥, "5": 😊, "6": 😎, "7": ✨, "8": 💙, "9": 😘, "10": 📷, "11": 🇺🇸, "12": ☀, "13": 💜, "14": 😉, "15": 💯, "16": 😁, "17": 🎄, "18": 📸, "19": 😜}
