"""Reads users' files as they save them.

`unlabelled.open_rows` gives the comments of any input, and `opening.find_files` its tables.
"""
