"""Reads the columns of a user's table that a `Corpus` leaves out, such as scores or identities."""

from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from hatekeras.data.corpus import Corpus
from hatekeras.data.entries import dataset_names
from hatekeras.errors import HatekerasError
from hatekeras.files.tables.columns import cell
from hatekeras.files.tables.opening import open_table
from hatekeras.files.tables.table import FrameSource, Row, Table, TableOptions
from hatekeras.limits import MAX_LABELLED_ROWS
from hatekeras.review.places import is_store


class WholeTable(NamedTuple):
    """A table with all of its rows in memory. `frame_index` is a DataFrame's index, if any."""

    table: Table
    rows: list[Row]
    frame_index: Any = None

    def column(self, name: str) -> list[Any]:
        return [cell(row.cells, name) for row in self.rows]


def read_whole(source: str, options: TableOptions) -> WholeTable:
    with open_table(source, options) as table:
        rows = list(islice(table.rows, MAX_LABELLED_ROWS + 1))
    if len(rows) > MAX_LABELLED_ROWS:
        raise HatekerasError(f"{table.name} has over {MAX_LABELLED_ROWS:,} rows. Give a sample.")
    if not table.is_rectangular:
        table.columns = list(dict.fromkeys(key for row in rows for key in row.cells))
    table.rows = iter(rows)
    return WholeTable(table, rows, source.frame.index if isinstance(source, FrameSource) else None)


def is_own_table(source: str) -> bool:
    """Whether `source` is one table of the user's that can be read twice, unlike a pipe."""
    if isinstance(source, FrameSource):
        return True
    is_file = source not in dataset_names() and Path(source).expanduser().is_file()
    return is_file and not is_store(source)


def positions(rows: Corpus) -> list[int]:
    """Returns where each row stands in the user's table that it was read from, counted from 0."""
    return [int(row_id.rpartition(":")[2]) for row_id in rows.ids]
