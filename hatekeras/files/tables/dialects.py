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

# A one-column table is parsed with this Unicode noncharacter as its separator. Real text does not
# contain it, so no line is split.
NO_SEPARATOR = "\ufdd0"
SEPARATORS = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars"}
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_ROWS_TRIED = 200

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


class ParsedSample(NamedTuple):
    """A file's first lines, parsed with one candidate separator.

    Attributes:
        ends: The number of each row's last line. A quoted cell can span several lines.
        header: The index of the header in `rows`, or None if none was found.
    """

    separator: str
    rows: list[list[str]]
    ends: list[int]
    header: int | None


def detect_separator(sample: list[str], suffix: str, options: TableOptions) -> ParsedSample | None:
    """Parses the sample with the likeliest separator, or returns None if it is not a table."""
    separator = options.separator
    if separator == "none" or not any(map(str.strip, sample)):
        return None
    # Excel lets a first line such as "sep=;" declare the separator.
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
    lines = sample[:_ROWS_TRIED]
    # An unclosed quote would swallow the rows below it. So quotes are read as ordinary characters
    # if every line has the same number of tabs and some line has an odd number of quotes.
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
    """Whether a file without a table's suffix is a table, rather than one text on each line.

    Sentences contain commas too, so the file needs further evidence: a header, or rows that nearly
    all have the same number of cells.
    """
    index = first_wide_row(split.rows) if split.header is None else split.header
    header, below = split.rows[index], split.rows[index + 1 :]
    width, share = usual_width(below)
    is_even, known = width == len(header) > 1 and share >= 0.75, count_known_names(header, options)
    if options.no_header or (split.separator == "\t" and is_even):
        return split.separator == "\t" and is_even
    # If other lines, such as a title, come before the header, stronger evidence is needed: the
    # header must name a text column, and the rows must have equal widths.
    if any(map(count_filled, split.rows[:index])):
        return split.header is not None and is_even
    if split.separator == NO_SEPARATOR:
        return split.header is not None and bool(below)
    are_names = all(re.fullmatch(r"[^\W\d]\w*", cell) for cell in header) and len(below) > 2
    has_names = split.header is not None or (are_names and len(header) + known > 2)
    return known > 1 or (is_even and has_names)


def _separator_rank(split: ParsedSample, options: TableOptions) -> tuple[int, ...]:
    """Returns a sort key that is highest for the likeliest separator.

    A separator that reveals a header beats any that does not. Among those, the header with the most
    usual column names wins, and then the one with the most cells.
    """
    is_one_column = split.separator == NO_SEPARATOR
    if split.header is None:
        # Without a header, a separator is plausible only if most rows get the same number of cells.
        width, share = usual_width(split.rows)
        return (0, is_one_column or (width > 1 and share >= 0.75), not is_one_column)
    header = split.rows[split.header]
    # A header with a single name means a one-column table. `NO_SEPARATOR` must then win, so that
    # commas in the texts do not split them.
    is_plausible = len(header) > 1 or is_one_column
    return (1, count_known_names(header, options), count_filled(header), is_plausible)


def find_quoting(body: list[str], separator: str, width: int, is_whole: bool) -> str:
    """Returns how the quotes in a cell are written: `doubled`, `backslashed` or `unquoted`.

    Args:
        body: The sampled lines below the header.
        is_whole: Whether `body` reaches the end of the file. If not, it may end inside a quote.
    """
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
        # TSV files often use no quoting, so stray quotes in two texts can pair up and merge rows.
        # If every line has the right number of tabs, such a merge is taken to be an accident.
        return "unquoted" if separator == "\t" and is_even and joins_lines else quoting
    # The sample could not be parsed with either quoting style. An unclosed quote or quoted cells
    # suggest a damaged CSV file rather than an unquoted one, so "doubled" is returned and the
    # reader reports the damaged line.
    is_plain = not any(line.count('"') % 2 or f'"{separator}"' in line for line in lines)
    return "unquoted" if separator == "\t" or (is_even and is_plain) else "doubled"


def without_backslashes(lines: Iterable[str]) -> Iterator[str]:
    """Rewrites backslash-escaped quotes, which Spark writes, as CSV's doubled quotes.

    The csv module's `escapechar` is not used, because it would also drop the backslash of a Windows
    path.
    """
    return (re.sub(r'\\([\\"])', lambda m: m[1].replace('"', '""'), line) for line in lines)
