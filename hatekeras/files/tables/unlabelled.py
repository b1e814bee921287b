"""Reads the comments to score. Every command that scores a file starts at `open_rows`."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables import columns
from hatekeras.files.tables.details import Details, details_of_row
from hatekeras.files.tables.folders import InputFile
from hatekeras.files.tables.opening import find_files, log_detected, report_passed_over
from hatekeras.files.tables.table import PLAIN_LINES, Row, Table, TableOptions


class UnscoredRow(NamedTuple):
    """One input row that is waiting to be scored.

    Attributes:
        cells: The input's values, which are copied to the output beside the scores.
        size: The approximate number of characters in the row.
        error: Why the row cannot be scored, or None if it can.
    """

    text: str
    cells: dict[str, Any]
    size: int
    error: str | None = None

    @property
    def details(self) -> Details:
        """The comment's id, author, time, parent and thread, whatever the file calls them."""
        return details_of_row(self.cells)


class UnscoredRows(NamedTuple):
    """An iterator of rows, with the column names if those are known before the rows are read."""

    rows: Iterator[UnscoredRow]
    columns: list[str] | None
    is_from_spreadsheet: bool = False


def rows_of_texts(texts: Iterable[str]) -> UnscoredRows:
    return UnscoredRows((UnscoredRow(text, {"text": text}, len(text)) for text in texts), ["text"])


@contextmanager
def open_rows(sources: str | Sequence[str], options: TableOptions) -> Iterator[UnscoredRows]:
    """Streams the comments of files, folders and zip archives, or of standard input for `-`.

    If there are several files, each row gets a column `file` with the name of its file.
    """
    sources = [sources] if isinstance(sources, str) else sources
    paths = [Path(source).expanduser().absolute() for source in sources]
    if repeated := [source for at, source in enumerate(sources) if paths[at] in paths[:at]]:
        raise HatekerasError(f"--input {repeated[0]} was given twice. Leave one out.")
    with ExitStack() as stack:
        files = {source: find_files(source, options, stack) for source in sources}
        every_file = list(itertools.chain(*files.values()))
        if len(every_file) > 1:
            from_spreadsheets = [_check(file, options) for file in every_file if not file.is_pipe]
            rows = (row for each in files.items() for row in _rows_of_files(*each, options))
            yield UnscoredRows(rows, None, any(from_spreadsheets))
            return
        table = stack.enter_context(every_file[0].open())
        column = columns.text_column(table, options.text_column)
        log_detected(table, {"text in": _text_place(table, column)})
        yield UnscoredRows(
            _rows_of_table(table, column),
            table.columns if table.is_rectangular else None,
            table.is_from_spreadsheet,
        )


def _check(file: InputFile, options: TableOptions) -> bool:
    """Raises if a file has no text column, and returns its `Table.is_from_spreadsheet`.

    Every file is checked first, so that a bad one stops the command before any row is scored.
    """
    if file.member:
        # A file with a `member` name is inside a folder or an archive, and folders.py has already
        # opened and checked it.
        return file.is_from_spreadsheet
    with file.open() as table:
        columns.text_column(table, options.text_column)
        return table.is_from_spreadsheet


def _rows_of_table(table: Table, column: str) -> Iterator[UnscoredRow]:
    yield from (_unscored(table, row, column) for row in table.rows)
    report_passed_over(table.name, table.passed_over)


def _rows_of_files(
    source: str, files: list[InputFile], options: TableOptions
) -> Iterator[UnscoredRow]:
    announced, passed_over = set(), Counter[str]()
    for file in files:
        with file.open() as table:
            column = columns.text_column(table, options.text_column)
            # Each format is logged once, so that a folder of similar files does not flood the log.
            kind = (*table.form, _text_place(table, column))
            if kind not in announced:
                log_detected(table, {"text in": kind[-1]})
                announced.add(kind)
            for row in table.rows:
                key = "file"
                while key in row.cells:
                    key = f"source_{key}"
                yield _unscored(table, row._replace(cells=row.cells | {key: table.name}), column)
            passed_over += table.passed_over
    report_passed_over(source, passed_over)


def _text_place(table: Table, column: str) -> str:
    return "each line" if PLAIN_LINES in table.form else table.text_source or repr(column)


def _unscored(table: Table, row: Row, column: str) -> UnscoredRow:
    text, fault = columns.text_of(columns.cell(row.cells, column)), row.fault
    if text is None and not fault:
        fault = f"has no text under {column!r}. Its columns are {quoted(row.cells)}"
    if fault:
        return UnscoredRow("", row.cells, row.size, f"{table.place(row).capitalize()} {fault}.")
    return UnscoredRow(text or "", row.cells, row.size)
