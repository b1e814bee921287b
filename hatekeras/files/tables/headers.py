"""Finds the row that names the columns of a CSV file or a sheet, and names each row's cells."""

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
    """Returns the index of the row that names the text column. Any above it are a title."""
    known = {
        index: count_known_names(cells, options)
        for index, cells in enumerate(rows[:LAST_HEADER_ROW])
        if _may_be_header(rows, index, options)
    }
    # A block of notes may be as wide as the table, but then an empty row ends it.
    for index in list(known)[1:]:
        if not count_filled(rows[index - 1]) and known[index] > known[min(known)]:
            return index
    # A title such as "Comments" is narrower than the table.
    wide = (
        i for i in known if count_filled(rows[i]) > 1 and len(rows[i]) >= usual_width(rows[i:])[0]
    )
    return next(wide, max(known, key=lambda index: count_filled(rows[index]), default=None))


def _may_be_header(rows: Sequence[Cells], index: int, options: TableOptions) -> bool:
    """Tells a header from a row that merely holds a word such as "comment"."""
    cells, above, names = rows[index], list(filter(count_filled, rows[:index])), text_names(options)
    column = next((at for at, value in enumerate(cells) if name_key(value) in names), None)
    if column is None or (above and any(str(value).isdecimal() for value in cells)):
        return False
    if count_known_names(cells, options) > 1 or (not above and name_key(cells[column]) == "text"):
        return True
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
    """Returns the row to take for the header where no column has a usual name."""
    least = min(2, max(map(count_filled, rows)))
    return next(index for index, cells in enumerate(rows) if count_filled(cells) >= least)


def choose_header(source: str, rows: Sequence[Cells], options: TableOptions) -> int:
    """Returns the header's index, or else a guess that cannot pass for a header."""
    if (found := find_header(rows, options)) is not None:
        return found
    if not text_names(options).isdisjoint(map(name_key, rows[guess := first_wide_row(rows)])):
        raise HatekerasError(
            f"The first row of {source}, {quoted(rows[guess])}, reads like those under it. Pass "
            "--text-column with that column's name, or with --no-header and its number."
        )
    return guess


def name_columns(source: str, header: Cells, every_row: Sequence[Cells] = ()) -> dict[int, str]:
    """Gives each position its own name. A margin, with no name and no value, is left out."""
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
            name = f"{base} ({(copies := copies + 1)})"
        positions[name] = index
    return {index: name for name, index in positions.items()}


def name_cells(
    source: str, rows: Iterable[GridRow], header: Cells, columns: dict[int, str]
) -> Iterator[Row]:
    """Yields the rows under a header. Those that hold nothing are counted and passed over."""
    empty = repeats = 0
    for number, cells, fault in rows:
        if not cells or (len(columns) > 1 and all(map(is_blank, cells))):
            empty += 1
        elif cells == header and len(columns) > 1:
            repeats += 1
        else:
            # With one column, an empty row between two others is an empty text.
            while empty and len(columns) == 1:
                yield Row(number - empty, dict.fromkeys(columns.values(), ""))
                empty -= 1
            yield Row(number, {name: cells[at] for at, name in columns.items()}, fault)
    for count, what in ((empty, "Empty rows"), (repeats, "Repeats of the header")):
        if count:
            logger.info("%s passed over in %s: %s", what, source, f"{count:,}")
