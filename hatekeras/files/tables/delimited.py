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

# pandas parses this many rows at a time. The chunks are small, so that rows from a slow pipe reach
# the model promptly.
_ROWS_AT_ONCE = 512


def read_delimited(
    name: str,
    sample: list[str],
    rest: Iterator[str] | None,
    split: ParsedSample,
    options: TableOptions,
) -> Table:
    """Reads a CSV or TSV file as a table.

    Args:
        sample: The file's first lines.
        rest: The lines after those, or None if `sample` is the whole file.
        split: The sample as parsed with the detected separator.
    """
    form, skipped = [SEPARATORS.get(split.separator, "a table")], 0
    header = [str(number + 1) for number in range(headers.usual_width(split.rows)[0])]
    if not options.no_header:
        index = headers.choose_header(name, split.rows, options)
        skipped, header = split.ends[index], split.rows[index]
        if index:
            form.append(f"header on line {split.ends[index - 1] + 1}")
    body = sample[skipped:]
    if options.no_quotes:
        quoting = "unquoted"
    elif options.backslash_quotes:
        quoting = "backslashed"
    else:
        quoting = find_quoting(body, split.separator, len(header), rest is None)
    if quoting != "doubled":
        form.append(f"{quoting} cells")
    lines: Iterator[str] = itertools.chain(body, rest or ())
    lines = without_backslashes(lines) if quoting == "backslashed" else lines
    # A header such as "id, text" shows that the file puts a space after each separator.
    is_padded = bool(skipped) and f"{split.separator} " in sample[skipped - 1]
    grid = _rows(
        _LineSource(name, lines, skipped), split.separator, len(header), quoting, is_padded
    )
    every_row = [] if rest else list(grid)
    columns = headers.name_columns(name, header, [row.cells for row in every_row])
    rows = headers.name_cells(name, every_row or grid, header, columns)
    return Table(name, form, list(columns.values()), rows)


class _LineSource(io.TextIOBase):
    """Passes lines to pandas, and tracks their numbers for error messages.

    Attributes:
        number: The number of the last line that was read.
        open_quote: The number of the last line with an odd count of quotes, or 0.
    """

    def __init__(self, name: str, lines: Iterator[str], skipped: int) -> None:
        self.name, self.lines, self.number, self.open_quote = name, lines, skipped, 0

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        # pandas inspects the first two rows to guess an index column, and drops them if they are
        # malformed. So it is given two blank lines first, which `_rows` discards.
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
    """Yields the rows below the header. A row with over `width` cells is marked as malformed."""
    number, last_cells = source.number + 1, set[str]()
    chunks = pd.read_csv(
        source,
        # pandas' C engine drops stray quotes, cuts a cell at a NUL, and cannot keep a row that has
        # too many cells.
        engine="python",
        sep=separator,
        quoting=csv.QUOTE_NONE if quoting == "unquoted" else csv.QUOTE_MINIMAL,
        skipinitialspace=is_padded,
        skip_blank_lines=False,
        # One extra column collects whatever a row has beyond the header's width.
        names=range(width + 1),
        on_bad_lines=lambda cells: [*cells[:width], separator.join(cells[width:])],
        dtype=object,
        na_filter=False,
        chunksize=_ROWS_AT_ONCE,
    )
    rows = itertools.chain.from_iterable(map(_filled_rows, chunks))
    try:
        for cells, is_empty in itertools.islice(rows, 2, None):
            joined = separator.join(cells)
            fault, breaks = None, count_line_ends(joined)
            extra = cells.pop()
            is_too_wide = bool(extra.strip(f"{separator} "))
            if is_too_wide:
                cells[-1] += separator + extra
            if is_too_wide and separator != NO_SEPARATOR:
                fault = (
                    f"has {width + 1 + extra.count(separator)} cells under a header of {width}, "
                    f"so a text there probably holds {separator!r} without quotes around it. "
                    "Quote that text"
                )
            if breaks and _joins_rows(joined, separator, width, last_cells):
                logger.warning(
                    "%s: lines %d to %d are one row, as the first opens a quote that the last "
                    "closes. If they are separate rows, mend those quotes or pass --no-quotes.",
                    source.name,
                    number,
                    number + breaks,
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
    """Returns each row's cells, with "" for missing ones, and whether its line was empty."""
    cells = chunk.to_numpy(copy=True)
    missing = pd.isna(cells)
    cells[missing] = ""
    return zip(cells.tolist(), missing[:, 0].tolist(), strict=True)


def _joins_rows(row: str, separator: str, width: int, last_cells: set[str]) -> bool:
    """Whether a multi-line row is probably several rows that stray quotes have joined.

    That is likely if its first line has a full row's cells and ends with a value that earlier rows
    ended with (`last_cells`), such as a label. In TSV, extra tabs are evidence too.
    """
    first = row.splitlines()[0].split(separator)
    return (len(first) >= width and first[-1] in last_cells) or (
        separator == "\t" and row.count(separator) > width
    )
