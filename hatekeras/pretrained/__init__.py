"""A pretrained transformer: where its files are, how to read them, and each family's blocks."""
