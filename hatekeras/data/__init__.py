"""Labelled datasets, and the texts that users bring."""
