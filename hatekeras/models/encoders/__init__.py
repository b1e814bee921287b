"""Networks that turn token ids into a sequence of vectors."""
