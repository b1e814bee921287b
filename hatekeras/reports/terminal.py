"""Keeps the user's text from acting on a terminal or a log."""

import re

# Controls, Unicode line ends, and the marks that reverse the direction of what follows.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Returns `text` on one line, with control characters written as escapes."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
