"""Predictions on labelled data, and the metrics computed from them."""
