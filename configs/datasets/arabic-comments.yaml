description: 4,000 Arabic comments on news, labelled by crowd workers and an expert for Chowdhury et al.
source: https://github.com/shammur/Arabic-Offensive-Multi-Platform-SocialMedia-Comment-Dataset
citation: >-
  Chowdhury, Mubarak, Abdelali, Jung, Jansen and Salminen (2020), A Multi-Platform Arabic News
  Comment Dataset for Offensive Language Detection
licence: Apache 2.0
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: arabic-comments/Arabic_offensive_comment_detection_annotation_4000_selected.xlsx
      url: https://raw.githubusercontent.com/shammur/Arabic-Offensive-Multi-Platform-SocialMedia-Comment-Dataset/7c5a7d23ac03adffedc907ea4a3aef5f01375c5c/data/Arabic_offensive_comment_detection_annotation_4000_selected.xlsx
      sha256: 5d23b0865cec1a2e5c86715e32540edb9d68fd896dc318db26925ad62832409d
      layout: arabic_comments
id_column: id
label_columns: [hateful]
labels: {"0": not_hateful, "1": hateful}
attributes:
  toxicity: [offensive]
  profanity: [vulgar]
