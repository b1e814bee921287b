"""Reads users' files of comments (CSV, workbooks, JSON, XML, Parquet, chats) as tables.

There are two entry points: `unlabelled.open_rows` yields the comments to score, and
`opening.find_files` lists the tables of any input. For each file, `streams` decompresses it,
`formats` detects its format and calls that format's reader, and the reader returns a `table.Table`.
`columns` then finds the text and label columns.
"""
