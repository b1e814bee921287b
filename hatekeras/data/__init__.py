"""Loads labelled data as a `Corpus`, splits it, inspects it and augments it.

The entry point is `loading.load_data`. It reads named datasets through `catalog`, users' tables
through `labelled_files`, and moderators' verdicts through `verdicts`.
"""
