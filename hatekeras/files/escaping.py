"""Keeps the user's text from acting on a terminal, a log or a spreadsheet."""

import re

# Controls, Unicode line ends, and the marks that reverse the direction of what follows.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")


def printable(text: str) -> str:
    """Returns `text` on one line, with control characters written as escapes."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def csv_text(text: str) -> str:
    """Puts `'` before a text that a spreadsheet would run as a formula."""
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and not _NEGATIVE_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def encodable(text: str) -> str:
    """Writes a lone surrogate, which JSON may hold and UTF-8 may not, as an escape."""
    return text.encode(errors="backslashreplace").decode()
