description: 21,480 tweets of hate groups and their followers, most of whose hate is implied
source: https://github.com/SALT-NLP/implicit-hate
citation: >-
  ElSherief, Ziems, Muchlinski, Anupindi, Seybolt, De Choudhury and Yang (2021), Latent Hatred: A
  Benchmark for Understanding Implicit Hate Speech
licence: CC BY 4.0, known at second hand from a copy
caveat: >-
  The tweets of 'implicit-hate' that are not hateful come from hate groups' accounts too, so they
  are not ordinary traffic.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: implicit-hate/implicit_hate_v1_stg1_posts.tsv
      url: https://raw.githubusercontent.com/liuchaoqun/hate-speech-datasets/98f3ee8104cf87bb91ed3e64c31a3097b9f8de84/implicit-hate-corpus/implicit_hate_v1_stg1_posts.tsv
      sha256: 00811aca26d05ace390e7131eb311a3e9e0e39ecadb2b839a173d4f7e2ccea8b
      layout: implicit_hate
      more:
        - path: implicit-hate/implicit_hate_v1_stg2_posts.tsv
          url: https://raw.githubusercontent.com/liuchaoqun/hate-speech-datasets/98f3ee8104cf87bb91ed3e64c31a3097b9f8de84/implicit-hate-corpus/implicit_hate_v1_stg2_posts.tsv
          sha256: 116522bdc3417d5fdca79f5290fd06ec3f517abc78d0bd33041c5485965a7005
label_columns: [class]
labels: {not_hate: not_hateful, implicit_hate: hateful, explicit_hate: hateful}
attributes:
  threatening_hate: [threatening]
