"""Writing a run as a SavedModel, with what TF Serving needs."""
