"""Finds the header in a grid of cells, from CSV or a sheet, and names each row's cells."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables.columns import count_known, fold, text_names
from hatekeras.files.tables.table import Row, TableOptions, is_blank
from hatekeras.limits import MAX_COLUMNS

logger = logging.getLogger(__name__)


# Fewer than a batch of texts, so that a slow pipe is not kept waiting.
SAMPLE_ROWS = 200
_LAST_HEADER_ROW = 100


class GridRow(NamedTuple):
    number: int
    cells: Sequence[Any]


def filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(value) for value in cells)


def find_header(sample: Sequence[Sequence[Any]], options: TableOptions) -> int | None:
    """Returns the index of the row that names the text column. Any above it are a title."""
    names = text_names(options)
    candidates = [
        index
        for index, cells in enumerate(sample[:_LAST_HEADER_ROW])
        if not names.isdisjoint(map(fold, cells)) and _may_be_header(sample, index, names, options)
    ]
    # A block of notes may be as wide as the table, but then an empty row ends it.
    for index in candidates[1:]:
        known = count_known(sample[index], options)
        if not filled(sample[index - 1]) and known > count_known(sample[candidates[0]], options):
            return index
    # A title such as "Comments", or a line such as "Export,Comments", is narrower than the table.
    for index in candidates:
        if filled(sample[index]) > 1 and len(sample[index]) >= usual_width(sample[index + 1 :]):
            return index
    return max(candidates, key=lambda index: filled(sample[index]), default=None)


def _may_be_header(
    sample: Sequence[Sequence[Any]], index: int, names: frozenset[str], options: TableOptions
) -> bool:
    """Tells a header from a row that merely holds a word such as "comment"."""
    cells, rows_above = sample[index], sum(filled(above) > 0 for above in sample[:index])
    column = next(at for at, value in enumerate(cells) if fold(value) in names)
    others = [other for other in sample[index + 1 :] if list(other) != list(cells)]
    recurs = sum(list(other[column : column + 1]) == [cells[column]] for other in others)
    if not rows_above:
        is_plain = fold(cells[column]) == "text" or options.text_column
        return bool(is_plain) or count_known(cells, options) > 1 or recurs <= len(others) / 4
    if filled(cells) == 1 and rows_above > 1 and filled(sample[index - 1]):
        return False
    if count_known(cells, options) > 1 and not (recurs and any(map(_is_number, cells))):
        return True
    is_under_a_row = 2 < filled(cells) <= filled(sample[index - 1])
    return not (recurs or is_under_a_row or any(map(_is_number, cells))) and fits(
        len(cells), others
    )


def _is_number(value: Any) -> bool:
    return str(value).strip().isdecimal()


def usual_width(rows: Iterable[Sequence[Any]]) -> int:
    widths = Counter(len(cells) for cells in rows if filled(cells))
    return max(widths, key=widths.__getitem__, default=0)


def fits(width: int, rows: Iterable[Sequence[Any]]) -> bool:
    """Whether there are rows, and most have `width` cells."""
    widths = [len(cells) for cells in rows if filled(cells)]
    return bool(widths) and widths.count(width) >= 0.75 * len(widths)


def guess_header(sample: Sequence[Sequence[Any]]) -> int:
    """Returns the row to quote as the header of a table whose text column is not known."""
    least = min(2, max(map(filled, sample)))
    return next(index for index, cells in enumerate(sample) if filled(cells) >= least)


def choose_header(
    source: str, sample: Sequence[Sequence[Any]], found: int | None, options: TableOptions
) -> int:
    """Returns the header that was `found`, or else a guess that cannot pass for one."""
    if found is not None:
        return found
    guess = guess_header(sample)
    if not text_names(options).isdisjoint(map(fold, sample[guess])):
        raise HatekerasError(
            f"The first row of {source}, {quoted(sample[guess])}, reads like those under it. If "
            "it is no header, add --no-header, and the columns are named 1, 2 and so on. If it "
            "is, name the column of texts with --text-column."
        )
    return guess


def name_columns(
    source: str, header: Sequence[Any], every_row: Sequence[GridRow] | None
) -> dict[int, str]:
    """Gives each column its own name, by position.

    Args:
        source: The file's name.
        header: The header's cells.
        every_row: All the rows, where they are known. A margin, which has neither a name nor a
            value, is then left out.
    """
    if len(header) > MAX_COLUMNS:
        raise HatekerasError(
            f"{source} has {len(header):,} columns, over the limit of {MAX_COLUMNS:,}. "
            "Save only those that you need."
        )
    columns: dict[int, str] = {}
    taken = set()
    for index, value in enumerate(header):
        is_unused = every_row is not None and not any(
            filled(row.cells[index : index + 1]) for row in every_row
        )
        if is_blank(value) and is_unused:
            continue
        name = base = f"column_{index + 1}" if is_blank(value) else str(value).strip()
        copies = 1
        while name in taken:
            copies += 1
            name = f"{base} ({copies})"
        columns[index] = name
        taken.add(name)
    return columns


def numbered_header(width: int) -> list[str]:
    return [str(number) for number in range(1, width + 1)]


def name_cells(
    source: str,
    rows: Iterable[GridRow],
    header: Sequence[Any],
    columns: dict[int, str],
    separator: str = "",
) -> Iterator[Row]:
    """Yields the rows under a header. Those that hold nothing are counted and passed over."""
    header = list(header)
    empty_rows = repeats = 0
    for number, cells in rows:
        if not filled(cells):
            # With one column, an empty row between two others is an empty text.
            if len(columns) == 1 and cells:
                yield from _empty_texts(number, empty_rows + 1, columns)
                empty_rows = 0
            else:
                empty_rows += 1
            continue
        if len(columns) == 1:
            yield from _empty_texts(number - 1, empty_rows, columns)
            empty_rows = 0
        elif cells == header:
            repeats += 1
            continue
        fault = None
        if filled(cells[len(header) :]):
            fault = (
                f"has {len(cells)} cells under a header of {len(header)}, so a text there probably "
                f"holds {separator!r} without quotes around it. Quote that text"
            )
            last = max(columns)
            cells = [*cells[:last], separator.join(cells[last:])]
        named = {name: cells[at] if at < len(cells) else "" for at, name in columns.items()}
        yield Row(number, named, fault)
    for count, what in ((empty_rows, "Empty rows"), (repeats, "Repeats of the header")):
        if count:
            logger.info("%s passed over in %s: %s", what, source, f"{count:,}")


def _empty_texts(last_number: int, count: int, columns: dict[int, str]) -> Iterator[Row]:
    for number in range(last_number - count + 1, last_number + 1):
        yield Row(number, dict.fromkeys(columns.values(), ""))
