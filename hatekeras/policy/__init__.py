"""Turns a model's scores into a decision (allow, review or block) under a site's policy.

`loading` reads the policy, `decisions` applies thresholds, `words` finds listed words, and
`judge.Judge` combines them. A comment is *held* if it is sent to review or blocked.
"""
