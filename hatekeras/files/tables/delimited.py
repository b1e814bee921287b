"""Streams the rows of CSV and TSV through pandas."""

import csv
import io
import itertools
import logging
from collections.abc import Iterator

import pandas as pd

from hatekeras.errors import HatekerasError
from hatekeras.files.tables import headers
from hatekeras.files.tables.decoding import OVERLONG, count_line_ends, is_overlong
from hatekeras.files.tables.dialects import (
    NO_SEPARATOR,
    SEPARATORS,
    ParsedSample,
    find_quoting,
    without_backslashes,
)
from hatekeras.files.tables.headers import GridRow
from hatekeras.files.tables.table import Table, TableOptions

logger = logging.getLogger(__name__)

# Half a batch of texts, so that a slow pipe is not kept waiting.
_ROWS_AT_ONCE = 512


def read_delimited(
    name: str,
    sample: list[str],
    rest: Iterator[str] | None,
    split: ParsedSample,
    options: TableOptions,
) -> Table:
    """Reads a table given its first lines, and the rest if there are more."""
    form, skipped = [SEPARATORS.get(split.separator, "a table")], 0
    header = [str(number + 1) for number in range(headers.usual_width(split.rows)[0])]
    if not options.no_header:
        index = headers.choose_header(name, split.rows, options)
        skipped, header = split.ends[index], split.rows[index]
        form += [f"header on line {split.ends[index - 1] + 1}"] if index else []
    body = sample[skipped:]
    quoting = "unquoted" if options.no_quotes else "backslashed" * options.backslash_quotes
    quoting = quoting or find_quoting(body, split.separator, len(header), rest is None)
    form += [f"{quoting} cells"] * (quoting != "doubled")
    lines: Iterator[str] = itertools.chain(body, rest or ())
    lines = without_backslashes(lines) if quoting == "backslashed" else lines
    is_padded = bool(skipped) and f"{split.separator} " in sample[skipped - 1]
    grid = _rows(
        _LineSource(name, lines, skipped), split.separator, len(header), quoting, is_padded
    )
    every_row = [] if rest else list(grid)
    columns = headers.name_columns(name, header, [row.cells for row in every_row])
    rows = headers.name_cells(name, every_row or grid, header, columns)
    return Table(name, form, list(columns.values()), rows)


class _LineSource(io.TextIOBase):
    """Gives pandas the lines, and notes the last that left a quote open."""

    def __init__(self, name: str, lines: Iterator[str], skipped: int) -> None:
        self.name, self.lines, self.number, self.open_quote = name, lines, skipped, 0

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        # pandas guesses at an index from its first two rows, and skips them if they are bad.
        yield from ("\n", "\n")
        for line in self.lines:
            self.number += 1
            if is_overlong(line):
                raise HatekerasError(f"{self.name}: line {self.number:,} {OVERLONG}.")
            self.open_quote = self.number if line.count('"') % 2 else self.open_quote
            yield line


def _rows(
    source: _LineSource, separator: str, width: int, quoting: str, is_padded: bool
) -> Iterator[GridRow]:
    number, last_cells = source.number + 1, set[str]()
    chunks = pd.read_csv(
        source,
        # The C engine drops stray quotes, cuts a cell at a NUL, and cannot keep a row too wide.
        engine="python",
        sep=separator,
        quoting=csv.QUOTE_NONE if quoting == "unquoted" else csv.QUOTE_MINIMAL,
        skipinitialspace=is_padded,
        skip_blank_lines=False,
        names=range(width + 1),
        on_bad_lines=lambda cells: [*cells[:width], separator.join(cells[width:])],
        dtype=object,
        na_filter=False,
        chunksize=_ROWS_AT_ONCE,
    )
    rows = itertools.chain.from_iterable(map(_filled_rows, chunks))
    try:
        for cells, is_empty in itertools.islice(rows, 2, None):
            fault, breaks = None, count_line_ends(joined := separator.join(cells))
            extra = cells.pop()
            if is_too_wide := bool(extra.strip(f"{separator} ")):
                cells[-1] += separator + extra
            if is_too_wide and separator != NO_SEPARATOR:
                fault = (
                    f"has {width + 1 + extra.count(separator)} cells under a header of {width}, so a "
                    f"text there probably holds {separator!r} without quotes around it. Quote that text"
                )
            if breaks and _joins_rows(joined, separator, width, last_cells):
                logger.warning(
                    "%s: lines %d to %d are one row, as the first opens a quote that the last "
                    "closes. If they are separate rows, mend those quotes or pass --no-quotes.",
                    *(source.name, number, number + breaks),
                )
            if len(last_cells) < 50 and width > 1 and cells[-1]:
                last_cells.add(cells[-1])
            yield GridRow(number, () if is_empty else cells, fault)
            number += 1 + breaks
    except csv.Error as error:
        line = source.open_quote if source.open_quote >= number else source.number
        raise HatekerasError(
            f"{source.name}: line {line:,} opens a quote that is not closed properly, so the file "
            "may be cut off. Mend that line, or pass --no-quotes if the file uses no quoting, or "
            '--backslash-quotes if it writes a quote in a cell as \\".'
        ) from error


def _filled_rows(chunk: pd.DataFrame) -> Iterator[tuple[list[str], bool]]:
    """Gives each row with "" for its missing cells, and whether its line was empty."""
    cells = chunk.to_numpy(copy=True)
    cells[missing := pd.isna(cells)] = ""
    return zip(cells.tolist(), missing[:, 0].tolist(), strict=True)


def _joins_rows(row: str, separator: str, width: int, last_cells: set[str]) -> bool:
    """Whether a row of several lines starts with a line that looks like a whole row."""
    first = row.splitlines()[0].split(separator)
    return (len(first) >= width and first[-1] in last_cells) or (
        separator == "\t" and row.count(separator) > width
    )
