"""The store: a record of each decision, and of the moderators' verdicts."""
