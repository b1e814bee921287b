description: The 4,014 French tweets of ousidhoum-fr, with the annotators' label of any hostility too
source: https://github.com/HKUST-KnowComp/MLMA_hate_speech
citation: >-
  Ousidhoum, Lin, Zhang, Song and Yeung (2019), Multilingual and Multi-Aspect Hate Speech
  Analysis; split as by Röttger et al. (2022)
licence: MIT
caveat: >-
  The tweets of 'mlma-fr' were found by searching for slurs and contested topics, so they are not
  ordinary traffic.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    # The first two files say which of the archive's tweets are held out.
    - path: other-languages/ous19_fr/test_1500.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_fr/test_1500.csv
      sha256: ef365f64c0ce07a848e3922c0a02dccb7c3980dadd7a639167d309b0908cea29
      layout: mlma_fr
      more:
        - path: other-languages/ous19_fr/dev_500.csv
          url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_fr/dev_500.csv
          sha256: 96b07acabd03c7da2e930bc22fc23f12c8b1a7f860b64daf4669ce2ae9acb979
        - path: mlma/hate_speech_mlma.zip
          url: https://raw.githubusercontent.com/HKUST-KnowComp/MLMA_hate_speech/479836984aebfbd8a0270ca92018980f745e4c44/hate_speech_mlma.zip
          sha256: 56db7efb1b64a2570f63d0cdb48d119c5e32eccff13f3c22bf17a4331956dc43
id_column: id
split_column: split
label_columns: [hateful]
labels: {"0": not_hateful, "1": hateful}
attributes:
  toxicity: [hostile]
