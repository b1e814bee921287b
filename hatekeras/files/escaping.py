"""Escapes users' text, so that a terminal, log, spreadsheet or document shows it literally."""

import html
import re

# This matches control characters, Unicode line separators and bidirectional overrides.
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?([eE][-+]?\d+)?")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    # At the start of a table row, LaTeX would read [ and * as options of the preceding \\.
    | {"[": "{[}", "*": "{*}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "†": r"\dag{}", "‡": r"\ddag{}"}
)


def printable(text: str) -> str:
    """Returns `text` on one line, with control characters written as escapes."""
    return _CONTROL_CHARACTERS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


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
    # html.unescape raises ValueError on a numeric reference with thousands of digits.
    return html.unescape(re.sub(r"&#\d{4000,};?", "\ufffd", text))


def encodable(text: str) -> str:
    """Escapes lone surrogates, which JSON allows but UTF-8 cannot encode."""
    return text.encode(errors="backslashreplace").decode()
