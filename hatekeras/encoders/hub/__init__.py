"""Encoders that are TF Hub modules."""
