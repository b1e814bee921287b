"""Keeps the user's text from acting on a terminal, a log, a spreadsheet or a document."""

import html
import re

# Controls, Unicode line ends, and the marks that reverse the direction of what follows.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    # At the start of a row, these two would be read as options of the line break before it.
    | {"[": "{[}", "*": "{*}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "†": r"\dag{}", "‡": r"\ddag{}"}
)


def printable(text: str) -> str:
    """Returns `text` on one line, with control characters written as escapes."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def csv_text(text: str) -> str:
    """Puts `'` before a text that a spreadsheet would run as a formula."""
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and not _NEGATIVE_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def markdown_text(text: str) -> str:
    # An underscore inside a word needs no escaping.
    return re.sub(r"[\\`*|<>\[\]&~$]|\b_|_\b", r"\\\g<0>", printable(text))


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)


def unescape_html(text: str) -> str:
    # html.unescape raises ValueError for a character number of thousands of digits.
    return html.unescape(re.sub(r"&#\d{4000,};?", "\ufffd", text))


def encodable(text: str) -> str:
    """Writes a lone surrogate, which JSON may hold and UTF-8 may not, as an escape."""
    return text.encode(errors="backslashreplace").decode()
