"""Reading and writing files: atomic writes, downloads, escaping and tables."""
