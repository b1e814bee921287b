"""Heads, outputs and features, and their assembly into the model that a recipe describes."""
