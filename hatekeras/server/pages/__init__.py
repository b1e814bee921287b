"""The web pages: one to try a text, and those on which moderators review comments."""
