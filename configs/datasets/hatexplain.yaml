description: 20,109 Gab and Twitter posts, in lower case and without punctuation
source: https://github.com/hate-alert/HateXplain
citation: >-
  Mathew, Saha, Yimam, Biemann, Goyal and Mukherjee (2021), HateXplain: A Benchmark Dataset for
  Explainable Hate Speech Detection
licence: MIT, known at second hand from a copy
caveat: This copy of HateXplain lacks its authors' splits, so figures on it cannot be compared with published ones.
task:
  classes: [hateful, offensive, neither]
  hateful: [hateful]
splits:
  all:
    - path: hatexplain/final_hateXplain.csv
      url: https://raw.githubusercontent.com/netGed/WebScience24/b797937707709810f44420bf146c64e0699d5153/src/1.%20Explorative%20Analysis%20%26%20Preprocessing/nasiba/data/final_hateXplain.csv
      sha256: afc47f700884bd60de17f9a3040361aade493e0aec0d97bd0ba73a446ab0a0bf
      layout: hatexplain
labels: {hatespeech: hateful, normal: neither}
