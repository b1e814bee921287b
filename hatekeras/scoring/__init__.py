"""Scoring texts with a trained model. Only a backend imports TensorFlow."""
