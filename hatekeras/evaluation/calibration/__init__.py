"""Fits a temperature and thresholds to a moderation goal. Start at `fitting.fit_calibration`."""
