description: The posts of 500 anonymised Reddit users, each with its writer's risk of suicide
source: https://github.com/manasgaur/Knowledge-aware-Assessment-of-Severity-of-Suicide-Risk-for-Early-Intervention
citation: >-
  Gaur, Alambo, Sain and others (2019), Knowledge-aware Assessment of Severity of Suicide Risk for
  Early Intervention
licence: CC BY 4.0
caveat: >-
  'cssrs' labels a writer and not a post, so many posts of a writer at risk say nothing of it. Its
  writers are real people in distress: do not quote them.
task:
  classes: [not_hateful, hateful]
  hateful: [hateful]
splits:
  all:
    - path: cssrs/500_Reddit_users_posts_labels.csv
      url: https://raw.githubusercontent.com/manasgaur/Knowledge-aware-Assessment-of-Severity-of-Suicide-Risk-for-Early-Intervention/d7732d3dc42f4c7668f65826b2a4d07bd67041f6/anonymized_dataset/500_Reddit_users_posts_labels.csv
      sha256: 7be0336be18f5b198f260b46fccab7abf7ddb4dd593c7b57829f7f9a7d765b24
      layout: cssrs
id_column: id
split_column: split
label_columns: []
attributes:
  writer_at_risk: [at_risk]
  writer_supportive: [supportive]
