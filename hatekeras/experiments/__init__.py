"""The papers' experiments: what to train, and the tables that come of it."""
