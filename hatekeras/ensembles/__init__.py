"""Combines trained runs into an ensemble, using their stored predictions. Start at `job.py`."""
