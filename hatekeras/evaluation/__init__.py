"""Predictions on labelled data, and the figures drawn from them."""
