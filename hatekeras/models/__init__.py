"""Encoders, heads and outputs, and the model that a recipe makes of them."""
