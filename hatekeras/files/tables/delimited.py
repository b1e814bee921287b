"""Reads CSV and TSV, and tells them from plain lines."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from hatekeras.errors import HatekerasError
from hatekeras.files.tables import grids
from hatekeras.files.tables.columns import count_known
from hatekeras.files.tables.decoding import OVERLONG, is_overlong, whole_lines
from hatekeras.files.tables.quoting import NO_SEPARATOR, split_rows
from hatekeras.files.tables.streams import Stream
from hatekeras.files.tables.table import Row, Table, TableOptions

PLAIN_LINES = "plain lines"
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_FORMS = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;]*\r?\n?', re.IGNORECASE)


class _Reading(NamedTuple):
    """The first lines as one separator splits them. `header` indexes `rows` and `ends`."""

    separator: str
    rows: list[list[str]]
    ends: list[int]
    header: int | None


def read_text(
    stream: Stream, sample: list[str], rest: Iterator[str], options: TableOptions
) -> Table:
    """Reads a text file that is not JSON, given its first lines and the rest."""
    separators, first_number = [*_FORMS, NO_SEPARATOR], 1
    if hint := _EXCEL_HINT.fullmatch(sample[0] if sample else ""):
        separators, first_number, sample = [hint[1]], 2, sample[1:]
    if options.separator:
        separators = [_checked(options.separator)]
    readings = [_try(separator, sample, options) for separator in separators]

    is_named_table = stream.suffix in _TABLE_SUFFIXES or len(separators) == 1
    is_table = is_named_table or bool(options.text_column)
    if not is_table:
        readings = [r for r in readings if not options.no_header and _shows_table(r, options)]
    if not readings or not any(line.strip() for line in sample):
        rows = _plain_rows(itertools.chain(sample, rest))
        return Table(stream.name, [PLAIN_LINES], ["text"], rows)
    if is_overlong(sample[-1]):
        raise HatekerasError(f"{stream.name}: line {len(sample) + first_number - 1} {OVERLONG}.")

    reading = max(readings, key=lambda reading: _merit(reading, options))
    form = [_FORMS.get(reading.separator, "a table")]
    if options.no_header:
        skipped, header = 0, grids.numbered_header(grids.usual_width(reading.rows))
    else:
        index = grids.choose_header(stream.name, reading.rows, reading.header, options)
        skipped, header = reading.ends[index], reading.rows[index]
        if index:
            form.append(f"header on line {reading.ends[index - 1] + first_number}")
    lines = itertools.chain(sample[skipped:], rest)
    grid = split_rows(
        *(stream.name, lines, first_number + skipped),
        *(reading.separator, len(header)),
        quotes=not options.no_quotes,
        padded=bool(skipped) and f"{reading.separator} " in sample[skipped - 1],
    )
    is_short = len(sample) + first_number <= grids.SAMPLE_ROWS and sum(map(len, sample)) < 10**6
    every_row = list(grid) if is_short else None
    columns = grids.name_columns(stream.name, header, every_row)
    rows = grids.name_cells(stream.name, every_row or grid, header, columns, reading.separator)
    return Table(stream.name, form, list(columns.values()), rows)


def _checked(separator: str) -> str:
    separator = "\t" if separator.lower() in (r"\t", "tab") else separator
    if len(separator) != 1 or separator in '"\\\r\n ':
        raise HatekerasError(f"--separator got {separator!r}. Give one mark such as ';', or 'tab'.")
    return separator


def _try(separator: str, sample: Sequence[str], options: TableOptions) -> _Reading:
    quoting: Literal[0, 3] = csv.QUOTE_NONE if options.no_quotes else csv.QUOTE_MINIMAL
    reader = csv.reader(sample, delimiter=separator, quoting=quoting, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):
        for cells in reader:
            rows.append(cells)
            ends.append(reader.line_num)
    header = None if options.no_header else grids.find_header(rows, options)
    return _Reading(separator, rows, ends, header)


def _shows_table(reading: _Reading, options: TableOptions) -> bool:
    """Whether a file that does not call itself a table starts as no run of sentences would."""
    if not any(map(grids.filled, reading.rows)):
        return False
    index = grids.guess_header(reading.rows) if reading.header is None else reading.header
    header, below = reading.rows[index], reading.rows[index + 1 :]
    is_first = not any(map(grids.filled, reading.rows[:index]))
    if reading.separator == NO_SEPARATOR:
        return reading.header is not None and is_first and bool(below)
    if len(header) < 2:
        return False
    if is_first and count_known(header, options) > 1:
        return True
    if reading.header is not None:
        return grids.fits(len(header), below)
    are_names = all(re.fullmatch(r"[^\W\d]\w*", cell) for cell in header)
    are_names &= len(header) > 2 or count_known(header, options) > 0
    return is_first and are_names and len(below) > 2 and grids.fits(len(header), below)


def _merit(reading: _Reading, options: TableOptions) -> tuple[int, ...]:
    if not any(map(grids.filled, reading.rows)):
        return (-1,)
    if reading.header is None:
        # With no names to go by, a separator is believed only if it splits the rows alike.
        width = grids.usual_width(reading.rows)
        is_whole = reading.separator == NO_SEPARATOR
        return (0, is_whole or (width > 1 and grids.fits(width, reading.rows)), not is_whole)
    header = reading.rows[reading.header]
    # One name with no separator in its line heads a single column, whose texts may hold commas.
    is_split_or_whole = len(header) > 1 or reading.separator == NO_SEPARATOR
    return (1, count_known(header, options), grids.filled(header), is_split_or_whole)


def _plain_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(whole_lines(lines), start=1):
        yield Row(number, {"text": line}, OVERLONG if line is None else None)
