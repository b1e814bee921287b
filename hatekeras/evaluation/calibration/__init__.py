"""Turning a moderation goal into a temperature and thresholds."""
