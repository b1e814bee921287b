"""Finds the header row of a CSV file or a sheet, and keys each row's cells by column name."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables.columns import count_known_names, name_key, text_names
from hatekeras.files.tables.table import Row, TableOptions, is_blank
from hatekeras.limits import MAX_COLUMNS

logger = logging.getLogger(__name__)

Cells = Sequence[Any]
LAST_HEADER_ROW = 100


class GridRow(NamedTuple):
    """A row whose cells do not have column names yet. The other fields are as in `Row`."""

    number: int
    cells: Cells
    fault: str | None = None


def count_filled(cells: Cells) -> int:
    return sum(not is_blank(value) for value in cells)


def usual_width(rows: Iterable[Cells]) -> tuple[int, float]:
    """Returns the commonest number of cells, and the share of the rows that have it."""
    widths = Counter(len(cells) for cells in rows if count_filled(cells))
    return next(((width, n / widths.total()) for width, n in widths.most_common(1)), (0, 0))


def find_header(rows: Sequence[Cells], options: TableOptions) -> int | None:
    """Returns the index of the header, which is the row that names the text column, or None.

    Rows above the header are taken for a title or notes.
    """
    known = {
        index: count_known_names(cells, options)
        for index, cells in enumerate(rows[:LAST_HEADER_ROW])
        if _may_be_header(rows, index, options)
    }
    # Notes above the table can be mistaken for its header. So a later candidate row is preferred if
    # it follows an empty row and has more of the usual column names.
    for index in list(known)[1:]:
        if not count_filled(rows[index - 1]) and known[index] > known[min(known)]:
            return index
    # A title such as "Comments" also looks like a header, so prefer a row as wide as the table.
    wide = (
        i for i in known if count_filled(rows[i]) > 1 and len(rows[i]) >= usual_width(rows[i:])[0]
    )
    return next(wide, max(known, key=lambda index: count_filled(rows[index]), default=None))


def _may_be_header(rows: Sequence[Cells], index: int, options: TableOptions) -> bool:
    """Whether a row may be the header, rather than data that contains a word such as "comment"."""
    cells, above, names = rows[index], list(filter(count_filled, rows[:index])), text_names(options)
    column = next((at for at, value in enumerate(cells) if name_key(value) in names), None)
    if column is None or (above and any(str(value).isdecimal() for value in cells)):
        return False
    if count_known_names(cells, options) > 1 or (not above and name_key(cells[column]) == "text"):
        return True
    # If the word, such as "comment", recurs further down its column, it is a data value (a record
    # type, for example) and not a column's name.
    others = [other for other in rows[index + 1 :] if other != cells]
    recurs = sum(cells[column] in other[column : column + 1] for other in others)
    if not above:
        return bool(options.text_column) or recurs <= len(others) / 4
    is_under_rows = (
        count_filled(rows[index - 1]) >= count_filled(cells)
        and len(above) + count_filled(cells) > 3
    )
    return not recurs and not (is_under_rows or (count_filled(cells) == 1 and len(above) > 1))


def first_wide_row(rows: Sequence[Cells]) -> int:
    """Returns the index of the first row with two filled cells, or with one if none has two.

    That row is taken for the header when no column has a usual name.
    """
    least = min(2, max(map(count_filled, rows)))
    return next(index for index, cells in enumerate(rows) if count_filled(cells) >= least)


def choose_header(source: str, rows: Sequence[Cells], options: TableOptions) -> int:
    """Returns the header's index, or that of `first_wide_row` if no header is recognised.

    If that row has a text column's name but was rejected for looking like data, the file is
    ambiguous and this raises an error.
    """
    if (found := find_header(rows, options)) is not None:
        return found
    guess = first_wide_row(rows)
    if not text_names(options).isdisjoint(map(name_key, rows[guess])):
        raise HatekerasError(
            f"The first row of {source}, {quoted(rows[guess])}, reads like those under it. Pass "
            "--text-column with that column's name, or with --no-header and its number."
        )
    return guess


def name_columns(source: str, header: Cells, every_row: Sequence[Cells] = ()) -> dict[int, str]:
    """Returns a unique name for each column, by position.

    If `every_row` is given, a column with no name and no values is left out.
    """
    if len(header) > MAX_COLUMNS:
        raise HatekerasError(
            f"{source} has {len(header):,} columns, over the limit of {MAX_COLUMNS:,}. "
            "Save only those that you need."
        )
    positions: dict[str, int] = {}
    for index, value in enumerate(header):
        if (
            is_blank(value)
            and every_row
            and not any(count_filled(r[index:][:1]) for r in every_row)
        ):
            continue
        name = base = f"column_{index + 1}" if is_blank(value) else str(value).strip()
        copies = 1
        while name in positions:
            copies += 1
            name = f"{base} ({copies})"
        positions[name] = index
    return {index: name for name, index in positions.items()}


def name_cells(
    source: str, rows: Iterable[GridRow], header: Cells, columns: dict[int, str]
) -> Iterator[Row]:
    """Yields each row with its cells keyed by column name.

    Empty rows and repeats of the header are skipped, and their counts are logged.
    """
    empty = repeats = 0
    for number, cells, fault in rows:
        if not cells or (len(columns) > 1 and all(map(is_blank, cells))):
            empty += 1
        elif cells == header and len(columns) > 1:
            repeats += 1
        else:
            # Empty rows are normally skipped. But in a one-column table, an empty row that is
            # followed by a filled one is an empty text, so it is kept.
            while empty and len(columns) == 1:
                yield Row(number - empty, dict.fromkeys(columns.values(), ""))
                empty -= 1
            yield Row(number, {name: cells[at] for at, name in columns.items()}, fault)
    for count, what in ((empty, "Empty rows"), (repeats, "Repeats of the header")):
        if count:
            logger.info("%s passed over in %s: %s", what, source, f"{count:,}")
