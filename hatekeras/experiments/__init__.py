"""Reproduces the papers' experiments: trains their runs, and writes tables of the results.

`reproducing.reproduce` is the entry point. A *system* is a model or an ensemble, and is one row of
a table.
"""
