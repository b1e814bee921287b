"""Prepares texts to be joined into a longer one."""


def with_full_stop(text: str) -> str:
    """Adds a full stop after a final letter or digit, so the text does not run into the next."""
    return f"{text}." if text[-1:].isalnum() else text
