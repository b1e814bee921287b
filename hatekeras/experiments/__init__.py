"""The papers' experiments: the runs to train, and the tables of their results."""
