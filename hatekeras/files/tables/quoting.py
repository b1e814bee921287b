"""Splits lines into cells, whichever way their writer treated quotes."""

import csv
import logging
from collections import deque
from collections.abc import Iterator
from typing import Any, Self

from hatekeras.errors import HatekerasError
from hatekeras.files.tables.decoding import OVERLONG, is_overlong
from hatekeras.files.tables.grids import GridRow, filled
from hatekeras.limits import MAX_LINE_CHARACTERS

logger = logging.getLogger(__name__)


# For a table of one column. No encoding decodes to it.
NO_SEPARATOR = "\udfff"
_ENDINGS_KEPT = 50

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


class _Lines:
    """Remembers the lines of the row being read, so that they can be read again."""

    def __init__(self, source: str, lines: Iterator[str], number: int) -> None:
        self.source, self._lines = source, lines
        self._returned: deque[str] = deque()
        self._size = 0
        self.number = number
        self.taken: list[str] = []

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        if is_overlong(line):
            raise HatekerasError(
                f"{self.source}: line {self.number + len(self.taken):,} {OVERLONG}."
            )
        self.taken.append(line)
        self._size += len(line)
        if self._size > MAX_LINE_CHARACTERS + 2:
            raise csv.Error
        return line

    def rewind(self) -> None:
        self._returned.extendleft(reversed(self.taken))
        self.taken, self._size = [], 0

    def end_row(self) -> None:
        self.number += len(self.taken)
        self.taken, self._size = [], 0


def split_rows(
    source: str,
    lines: Iterator[str],
    first_number: int,
    separator: str,
    width: int,
    *,
    quotes: bool,
    padded: bool,
) -> Iterator[GridRow]:
    """Yields the rows of a table of `width` columns. A stray quote never swallows a row.

    Args:
        quotes: Whether quotes may wrap a cell.
        padded: Whether a space after a separator is not part of the cell.
    """
    feed = _Lines(source, lines, first_number)
    readers = [
        csv.reader(feed, delimiter=separator, strict=True, skipinitialspace=skip, escapechar=escape)
        # RFC 4180; then, for a row that it does not explain, as typed by hand and as Spark writes.
        for skip, escape in ((padded, None), (True, None), (padded, "\\"))
    ]
    endings: set[str] = set()
    while True:
        try:
            cells = _quoted_row(feed, readers, separator, width) if quotes else None
            if cells is None:
                cells = _unquoted_row(feed, separator, width, quotes)
        except StopIteration:
            return
        # Valid as it is, but a first line that ends as rows do points to a stray quote.
        if len(feed.taken) > 1 and feed.taken[0].rstrip("\r\n").rpartition(separator)[2] in endings:
            logger.warning(
                "%s: lines %d to %d are one row, as the first opens a quote that the last closes. "
                "If they are separate rows, mend those quotes or pass --no-quotes.",
                *(source, feed.number, feed.number + len(feed.taken) - 1),
            )
        if len(endings) < _ENDINGS_KEPT and len(cells) > 1 and cells[-1]:
            endings.add(cells[-1])
        yield GridRow(feed.number, cells)
        feed.end_row()


def _quoted_row(feed: _Lines, readers: list[Any], separator: str, width: int) -> list[str] | None:
    for reader in readers:
        try:
            cells = next(reader)
        except csv.Error:
            feed.rewind()
            continue
        if '"' not in feed.taken[0]:
            return cells
        if _are_whole_rows(feed.taken, separator, width):
            logger.warning(
                "%s: the quotes on lines %d and %d are read as text, as each line there is a "
                "whole row. If the file uses no quoting, pass --no-quotes.",
                *(feed.source, feed.number, feed.number + len(feed.taken) - 1),
            )
            feed.rewind()
            return None
        if not filled(cells[width:]):
            return cells
        feed.rewind()
    return None


def _are_whole_rows(lines: list[str], separator: str, width: int) -> bool:
    # Tab-separated files often use no quoting, and then two texts' own quotes can pair up.
    tabs = {line.count("\t") for line in lines}
    return separator == "\t" and len(lines) > 1 and tabs == {width - 1}


def _unquoted_row(feed: _Lines, separator: str, width: int, quotes: bool) -> list[str]:
    line = next(feed).rstrip("\r\n")
    cells = line.split(separator) if line else []
    if not quotes or (separator in ("\t", NO_SEPARATOR) and len(cells) >= width):
        return cells
    if len(cells) < width or any(cell[:1] == '"' and cell.count('"') % 2 for cell in cells):
        try:
            # Well quoted, but too wide: the caller says so.
            return next(csv.reader([line], delimiter=separator, strict=True))
        except csv.Error as error:
            raise HatekerasError(
                f"{feed.source}: line {feed.number:,} opens a quote that is not closed properly "
                f"within {MAX_LINE_CHARACTERS:,} characters, so the file may be cut off. Mend that "
                "line, or pass --no-quotes if the file uses no quoting."
            ) from error
    # Each cell was wrapped in quotes, and those inside it were left as they are.
    return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells]
