"""Exports a run as a SavedModel, and scores texts with one."""
