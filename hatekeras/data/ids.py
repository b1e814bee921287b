"""Reads ids, such as an author's or a comment's, so that every spelling of one id is equal."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from hatekeras.errors import HatekerasError, quoted

_WITH_ZERO_FRACTION = re.compile(r"(-?\d+)[.,]0+")
_WITH_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,\s])\d{3}(\1\d{3})*")
_THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9]\d{0,2}[.,]000")
_WITH_EXPONENT = re.compile(r"-?\d([.,]\d+)?[eE]\+(\d{1,3})")
# Spreadsheets save a number of 12 digits or more as 1.23457E+11, which drops its last digits.
_ROUNDED_FROM_EXPONENT = 11
# From this value up, a float64 cannot represent every integer, so an id may have been rounded.
_ROUNDED_FROM_FLOAT = 2**53
# R, databases and spreadsheets write these for a missing value, and pandas reads them as one.
_MISSING = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"})


def id_text(value: Any) -> str:
    """Returns a cell as the text of an id, or "" if the cell is empty.

    pandas writes the id 7 as 7.0 if its column has a gap, R writes 100000 as 1e+05, and a
    spreadsheet may write 1500 as 1,500. The digits never pass through a float here, so a long id
    stays whole and 007 stays different from 7.
    """
    text = "" if value is None else str(value).strip()
    if _WITH_EXPONENT.fullmatch(text):
        text = f"{Decimal(text.replace(',', '.')):f}"
    if grouped := _WITH_THOUSANDS.fullmatch(text):
        return text.replace(grouped[1], "")
    whole = _WITH_ZERO_FRACTION.fullmatch(text)
    return whole[1] if whole else text


def read_ids(values: Iterable[Any], place: str) -> list[str]:
    """Returns each value's `id_text`, or "" if it is missing. Ambiguous ids are refused.

    Args:
        place: Where the values are, to begin the error's sentence.
    """
    ids = []
    for value in values:
        text = str(value).strip()
        if _THOUSANDS_OR_DECIMALS.fullmatch(text):
            raise HatekerasError(
                f"{place} has the id {text!r}, which may mean {text[:-4]} or {id_text(text)}. Save "
                "the ids as whole numbers, with no decimals and no thousands separator."
            )
        if _is_rounded(text):
            raise HatekerasError(
                f"{place} has the id {quoted([value])}, a long number that has lost its last "
                "digits, so it may stand for several ids. Load the ids from their source as text: "
                "with dtype=str in pandas, or as a Text column in a spreadsheet."
            )
        ids.append("" if text in _MISSING else id_text(text))
    return ids


def _is_rounded(text: str) -> bool:
    if found := _WITH_EXPONENT.fullmatch(text):
        return int(found[2]) >= _ROUNDED_FROM_EXPONENT
    if not (text.endswith(".0") and _WITH_ZERO_FRACTION.fullmatch(text)):
        return False
    # A long id has probably passed through a float if it is written exactly as Python prints that
    # float.
    return abs(float(text)) >= _ROUNDED_FROM_FLOAT and str(float(text)) == text
