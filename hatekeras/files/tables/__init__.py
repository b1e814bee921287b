"""Reads users' files as they save them. `opening.open_table` is the way in."""
