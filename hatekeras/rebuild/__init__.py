"""Trains the ready models from public data: `hatekeras rebuild NAME`."""
