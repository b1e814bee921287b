description: The 3,353 Arabic tweets of ousidhoum-ar, with the annotators' label of any hostility too
source: https://github.com/HKUST-KnowComp/MLMA_hate_speech
citation: >-
  Ousidhoum, Lin, Zhang, Song and Yeung (2019), Multilingual and Multi-Aspect Hate Speech
  Analysis; split as by Röttger et al. (2022)
licence: MIT
caveat: >-
  The tweets of 'mlma-ar' were found by searching for slurs and contested topics, so they are not
  ordinary traffic.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    # The first two files say which of the archive's tweets are held out.
    - path: other-languages/ous19_ar/test_1000.csv
      url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_ar/test_1000.csv
      sha256: e8539e00ad7da703fdea704c8fc44677d6ba16fd50d2914f33a9fbca5aa93588
      layout: mlma_ar
      more:
        - path: other-languages/ous19_ar/dev_300.csv
          url: https://raw.githubusercontent.com/paul-rottger/efficient-low-resource-hate-detection/3228efa0ab833906d052c096eafda2800ea7b47d/0_data/main/1_clean/ous19_ar/dev_300.csv
          sha256: eb3dc3f7b7ed664e8485fc42136284c696edd85ee1c6a896649393437cab85a0
        - path: mlma/hate_speech_mlma.zip
          url: https://raw.githubusercontent.com/HKUST-KnowComp/MLMA_hate_speech/479836984aebfbd8a0270ca92018980f745e4c44/hate_speech_mlma.zip
          sha256: 56db7efb1b64a2570f63d0cdb48d119c5e32eccff13f3c22bf17a4331956dc43
id_column: id
split_column: split
label_columns: [hateful]
labels: {"0": not_hateful, "1": hateful}
attributes:
  toxicity: [hostile]
