"""Streams the rows of a Parquet file with pyarrow, because pandas can only read one whole."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow
import pyarrow.compute
from pyarrow.parquet import ParquetFile

from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.tables.headers import name_columns
from hatekeras.files.tables.streams import check_unpacked_size
from hatekeras.files.tables.table import Row, plain_value
from hatekeras.limits import MAX_PACKING_RATIO, PACKING_ALLOWANCE_BYTES


def parquet_rows(name: str, path: Path) -> Iterator[Row]:
    """Yields the header as row 0, and then the rows."""
    size, number, unpacked = path.stat().st_size, 0, 0
    try:
        with ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            columns = list(name_columns(name, file.schema_arrow.names).values())
            groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
            for unpacked_size in _unpacked_sizes(path, file):
                check_unpacked_size(name, size, unpacked_size)
            yield Row(0, dict.fromkeys(columns))
            # Dictionary encoding stores a repeated value once, so in the worst case every decoded
            # row is as large as its whole row group. The batch size keeps even such a batch within
            # the decompression limit.
            largest = max([1, *(group.total_byte_size for group in groups)])
            rows_that_fit = max(PACKING_ALLOWANCE_BYTES, MAX_PACKING_RATIO * size) // largest
            for batch in file.iter_batches(min(1024, rows_that_fit)):
                unpacked += sum(map(_bytes, batch.columns))
                check_unpacked_size(name, size, unpacked)
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    cells = dict(zip(columns, map(plain_value, values), strict=True))
                    number += 1
                    yield Row(number, cells)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise HatekerasError(
            f"{name} is cut off or is not Parquet ({first_line(error)}). Export it again."
        ) from error


def _unpacked_sizes(path: Path, file: ParquetFile) -> Iterator[int]:
    """Yields a running estimate of the file's decoded size in bytes.

    The caller checks each estimate, so that a decompression bomb is refused before it fills memory.
    """
    total = 0
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        total += group.total_byte_size
        yield total
        for at, column in enumerate(file.schema):
            chunk = group.column(at)
            # Run-length encoding stores repeated values once, but each takes at least a byte when
            # it is decoded.
            total += chunk.num_values * max(1, column.length)
            yield total
            # A list in a single row can repeat a long dictionary value any number of times. Reading
            # only the dictionary indices gives the decoded size without expanding them.
            is_list = column.max_repetition_level and column.physical_type == "BYTE_ARRAY"
            if is_list and chunk.has_dictionary_page:
                with ParquetFile(path, read_dictionary=[column.path]) as indexed:
                    lists = indexed.read_row_group(index, [column.path]).column(0)
                total += sum(map(_bytes, lists.chunks))
                yield total


def _bytes(values: pyarrow.Array) -> int:
    """Returns an array's size in bytes, counting each dictionary index as the text behind it."""
    if isinstance(values, pyarrow.DictionaryArray):
        lengths = pyarrow.compute.binary_length(values.dictionary).take(values.indices)
        return lengths.sum().as_py() or 0
    if isinstance(values, pyarrow.StructArray):
        return sum(map(_bytes, values.flatten()))
    return _bytes(values.values) if hasattr(values, "values") else values.nbytes
