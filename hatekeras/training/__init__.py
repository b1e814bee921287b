"""Trains a recipe on a dataset, and stores the result as a run."""
