"""Combines runs, from their stored predictions."""
