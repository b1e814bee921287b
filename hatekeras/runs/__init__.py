"""The formats on disk: runs (trained models with their results), exports and checkpoints.

Start at `run.Run`. docs/formats.md describes the files.
"""
