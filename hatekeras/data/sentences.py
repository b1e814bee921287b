"""Prepares texts to be joined into a longer one."""


def with_full_stop(text: str) -> str:
    """Ends a text's last sentence, so that it does not run into the next text."""
    return text + "." * text[-1:].isalnum()
