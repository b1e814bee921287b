"""A folder for each transformer architecture, with its converter and its blocks for both engines.

`base.Family` says what a folder provides, and `registry.FAMILIES` lists them.
"""
