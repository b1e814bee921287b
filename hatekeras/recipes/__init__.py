"""Recipes: what to build and how to train it."""
