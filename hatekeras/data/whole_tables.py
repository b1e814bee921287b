"""Reads a file, a folder or a zip archive of labelled data into memory as one table."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from hatekeras.data.file_names import split_in_name
from hatekeras.errors import HatekerasError
from hatekeras.files.tables import columns
from hatekeras.files.tables.decoding import OVERLONG
from hatekeras.files.tables.folders import InputFile
from hatekeras.files.tables.opening import find_files, report_passed_over
from hatekeras.files.tables.table import PLAIN_LINES, DataOptions, Row, Table
from hatekeras.limits import MAX_LABELLED_CHARACTERS, MAX_LABELLED_ROWS


def read_labelled_table(source: str, options: DataOptions) -> tuple[Table, list[Row], str]:
    """Returns the table in `source`, all of its rows, and the name of its text column."""
    with ExitStack() as stack:
        first, *others = find_files(source, options, stack)
        table = stack.enter_context(first.open())
        if others:
            _append_files(table, source, first, others, options)
        rows = list(_rows_within_limits(table))
    report_passed_over(table.name, table.passed_over)
    if not rows:
        raise HatekerasError(f"{table.name} has no rows. Give a table of texts and labels.")
    if PLAIN_LINES in table.form:
        raise HatekerasError(
            f"{table.name} reads as plain lines, with no labels. Give a table with a header such "
            "as text,label, or name its columns with --text-column and --label-column."
        )
    if not table.is_rectangular:
        table.columns = list(dict.fromkeys(key for row in rows for key in row.cells))
    table.rows = iter(rows)
    return table, rows, columns.text_column(table, options.text_column, is_labelled=True)


def _append_files(
    table: Table, source: str, first: InputFile, others: list[InputFile], options: DataOptions
) -> None:
    """Adds the other files' rows to `table`. A name such as `test.csv` sets its rows' split."""
    splits = {file: split_in_name(str(file.member)) for file in (first, *others)}
    are_split = not {"validation", "test"}.isdisjoint(splits.values())
    text_column = columns.text_column(table, options.text_column, is_labelled=True)

    def rows_of(file: InputFile, part: Table) -> Iterator[Row]:
        own_column = columns.text_column(part, options.text_column, is_labelled=True)
        has_splits = columns.usual_column(part, columns.SPLIT, part.columns)
        split = {"split": splits[file] or "train"} if are_split and not has_splits else {}
        for row in part.rows:
            cells = row.cells | split | {text_column: columns.cell(row.cells, own_column)}
            yield row._replace(cells=cells, file=file.member)

    def every_row(first_part: Table) -> Iterator[Row]:
        yield from rows_of(first, first_part)
        for file in others:
            with file.open() as part:
                yield from rows_of(file, part)

    table.rows = every_row(replace(table))
    table.name, table.text_column, table.is_rectangular = source, text_column, False
    table.form.append(f"{len(splits):,} files")


def _rows_within_limits(table: Table) -> Iterator[Row]:
    size = 0
    for count, row in enumerate(table.rows, start=1):
        if row.fault == OVERLONG:
            raise HatekerasError(f"{table.name}: {table.place(row)} {OVERLONG}.")
        size += row.size
        if count > MAX_LABELLED_ROWS or size > MAX_LABELLED_CHARACTERS:
            raise HatekerasError(
                f"{table.name} is past the limit for labelled data: {MAX_LABELLED_ROWS:,} rows or "
                f"{MAX_LABELLED_CHARACTERS:,} characters. Give a sample of it."
            )
        yield row
