"""Streams the rows of a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow
from pyarrow.parquet import ParquetFile

from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.tables.grids import name_columns
from hatekeras.files.tables.table import Row, Table, plain_value

_ROWS_AT_ONCE = 1024


def read_parquet(source: str, path: Path) -> Table:
    with _explained(source):
        file = ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    columns = list(name_columns(source, file.schema_arrow.names, None).values())
    return Table(source, ["Parquet"], columns, _rows(source, file, columns), "row")


def _rows(source: str, file: ParquetFile, columns: list[str]) -> Iterator[Row]:
    number = 0
    with _explained(source), file:
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                number += 1
                yield Row(number, dict(zip(columns, map(plain_value, values), strict=True)))


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise HatekerasError(
            f"{source} is cut off or is not Parquet ({first_line(error)}). Export it again."
        ) from error
