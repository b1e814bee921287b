"""Recipes: the YAML settings that say which model to build and how to train it."""
