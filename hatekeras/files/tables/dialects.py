"""Finds the separator, the header and the quoting of a text file from its first lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hatekeras.errors import HatekerasError
from hatekeras.files.tables.columns import count_known_names
from hatekeras.files.tables.headers import count_filled, find_header, first_wide_row, usual_width
from hatekeras.files.tables.table import TableOptions
from hatekeras.limits import MAX_LINE_CHARACTERS

# A table of one column is split at this noncharacter, which Unicode keeps for a program's own use.
NO_SEPARATOR = "\ufdd0"
SEPARATORS = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_ROWS_TRIED = 200

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


class ParsedSample(NamedTuple):
    """The first lines as one separator splits them. `ends` has each row's last line."""

    separator: str
    rows: list[list[str]]
    ends: list[int]
    header: int | None


def detect_separator(sample: list[str], suffix: str, options: TableOptions) -> ParsedSample | None:
    """Returns the likeliest way to split the lines, or None if they are no table."""
    separator = options.separator
    if separator == "none" or not any(map(str.strip, sample)):
        return None
    if hint := re.fullmatch(r'(?i)"?sep=(.)"?[,;]*\s*', sample[0]):
        separator, sample = separator or hint[1], ["\n", *sample[1:]]
    separator = "\t" if str(separator).lower() in (r"\t", "tab") else separator
    if separator and (len(separator) != 1 or separator in '"\\\r\n '):
        raise HatekerasError(f"--separator got {separator!r}. Give one mark such as ';', or 'tab'.")
    candidates = [
        _parse_sample(sample, mark, options) for mark in separator or [*SEPARATORS, NO_SEPARATOR]
    ]
    is_table = suffix in TABLE_SUFFIXES or separator or options.text_column
    candidates = [
        s
        for s in candidates
        if any(map(count_filled, s.rows)) and (is_table or _is_table(s, options))
    ]
    return max(candidates, key=lambda split: _separator_rank(split, options), default=None)


def _parse_sample(sample: list[str], separator: str, options: TableOptions) -> ParsedSample:
    # A stray quote must not hide the rows under it.
    lines = sample[:_ROWS_TRIED]
    is_even = separator == "\t" and len({line.count("\t") for line in lines}) == 1
    if options.no_quotes or (is_even and any(line.count('"') % 2 for line in lines)):
        reader = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE)
    else:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):
        for cells in reader:
            rows.append(cells)
            ends.append(reader.line_num)
    return ParsedSample(
        separator, rows, ends, None if options.no_header else find_header(rows, options)
    )


def _is_table(split: ParsedSample, options: TableOptions) -> bool:
    """Whether a file that does not call itself a table starts as no run of sentences would."""
    index = first_wide_row(split.rows) if split.header is None else split.header
    header, below = split.rows[index], split.rows[index + 1 :]
    width, share = usual_width(below)
    is_even, known = width == len(header) > 1 and share >= 0.75, count_known_names(header, options)
    if options.no_header or (split.separator == "\t" and is_even):
        return split.separator == "\t" and is_even
    if any(map(count_filled, split.rows[:index])):
        return split.header is not None and is_even
    if split.separator == NO_SEPARATOR:
        return split.header is not None and bool(below)
    are_names = all(re.fullmatch(r"[^\W\d]\w*", cell) for cell in header) and len(below) > 2
    has_names = split.header is not None or (are_names and len(header) + known > 2)
    return known > 1 or (is_even and has_names)


def _separator_rank(split: ParsedSample, options: TableOptions) -> tuple[int, ...]:
    is_whole = split.separator == NO_SEPARATOR
    if split.header is None:
        # With no names to go by, a separator is believed only if it splits the rows alike.
        width, share = usual_width(split.rows)
        return (0, is_whole or (width > 1 and share >= 0.75), not is_whole)
    header = split.rows[split.header]
    # One name with no separator in its line heads a single column, whose texts may hold commas.
    return (
        1,
        count_known_names(header, options),
        count_filled(header),
        len(header) > 1 or is_whole,
    )


def find_quoting(body: list[str], separator: str, width: int, is_whole: bool) -> str:
    """Returns how the quotes in a cell are written: `doubled`, `backslashed` or `unquoted`."""
    lines = [line for line in body if line.strip("\r\n")]
    is_even = all(line.count(separator) == width - 1 for line in lines)
    for quoting, tried in (("doubled", lines), ("backslashed", without_backslashes(lines))):
        reader = csv.reader(tried, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            joins_lines = sum(1 for _ in reader) < len(lines)
        except csv.Error as error:
            if is_whole or "end of data" not in str(error):
                continue
            joins_lines = True
        # Tab-separated files often use no quoting, and then two texts' own quotes can pair up.
        return "unquoted" if separator == "\t" and is_even and joins_lines else quoting
    # In CSV, a quote that is left open or that wraps a cell points to damage instead.
    is_plain = not any(line.count('"') % 2 or f'"{separator}"' in line for line in lines)
    return "unquoted" if separator == "\t" or (is_even and is_plain) else "doubled"


def without_backslashes(lines: Iterable[str]) -> Iterator[str]:
    """Rewrites quotes as Spark escapes them. An escapechar would also eat that of `C:\\dir`."""
    return (re.sub(r'\\([\\"])', lambda m: m[1].replace('"', '""'), line) for line in lines)
