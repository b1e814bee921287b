"""The rows that `predict` is given."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from hatekeras.errors import quoted
from hatekeras.files.tables import columns
from hatekeras.files.tables.opening import announce, open_table
from hatekeras.files.tables.table import PLAIN_LINES, Row, Table, TableOptions


class UnscoredRow(NamedTuple):
    """A text to score, the cells to copy beside its scores, and why it cannot be scored."""

    text: str
    cells: dict[str, Any]
    size: int
    error: str | None = None


class UnscoredRows(NamedTuple):
    """Rows to be read once, with their column names where those are known in advance."""

    rows: Iterator[UnscoredRow]
    columns: list[str] | None
    is_from_spreadsheet: bool = False


def rows_of_texts(texts: Iterable[str]) -> UnscoredRows:
    return UnscoredRows((UnscoredRow(text, {"text": text}, len(text)) for text in texts), ["text"])


@contextmanager
def open_rows(source: str, options: TableOptions) -> Iterator[UnscoredRows]:
    with open_table(source, options) as table:
        column = columns.text_column(table, options.text_column)
        announce(table, {"text in": "each line" if PLAIN_LINES in table.form else repr(column)})
        yield UnscoredRows(
            (_unscored(table, row, column) for row in table.rows),
            table.columns if table.is_rectangular else None,
            table.is_from_spreadsheet,
        )


def _unscored(table: Table, row: Row, column: str) -> UnscoredRow:
    text, fault = columns.text_of(columns.cell(row.cells, column)), row.fault
    if text is None and not fault:
        fault = f"has no text under {column!r}. Its columns are {quoted(row.cells)}"
    error = fault and f"{table.place(row).capitalize()} {fault}."
    return UnscoredRow("" if error else text or "", row.cells, row.size, error)
