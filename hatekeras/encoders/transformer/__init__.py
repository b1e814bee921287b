"""BERT: its layer, its weights and where they come from."""
