"""Detects a file's format from its content, and calls the reader for that format."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from hatekeras.files.tables import line_formats
from hatekeras.files.tables.decoding import encoding_of, is_overlong, read_lines
from hatekeras.files.tables.dialects import NO_SEPARATOR, TABLE_SUFFIXES, detect_separator
from hatekeras.files.tables.exports import as_rows
from hatekeras.files.tables.records import read_json, read_xml
from hatekeras.files.tables.streams import Stream, StreamOpener, copy_to_file
from hatekeras.files.tables.table import Table, TableOptions

_SAMPLE_CHARACTERS = 1_000_000
# The format is detected from a sample of the first lines. A pipe's sample is short, so that waiting
# for it does not delay the first scores.
_SAMPLE_LINES_OF_PIPE = 200
_ENCODINGS = {"cp1252": "Windows-1252"}


@contextmanager
def open_format(opener: StreamOpener, options: TableOptions) -> Iterator[Table]:
    with opener() as stream, ExitStack() as stack:
        yield _read(stream, options, stack)


def _read(stream: Stream, options: TableOptions, stack: ExitStack) -> Table:
    # These are the magic bytes of Parquet, of a zip file (xlsx and ods) and of an old xls workbook.
    if not stream.head.startswith((b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_text(stream, options)
    path = stream.path or copy_to_file(stream, stack)
    if stream.head.startswith(b"PAR1"):
        from hatekeras.files.tables.parquet import parquet_rows

        rows = parquet_rows(stream.name, path)
        table = Table(stream.name, ["Parquet"], list(next(rows).cells), rows, "row")
        # A column of lists may contain nested comments, which are searched for as in JSON.
        cells = (value for row in table.first_rows() for value in row.cells.values())
        return as_rows(table, options) if any(isinstance(c, list) for c in cells) else table
    from hatekeras.files.tables.workbooks import read_workbook

    return read_workbook(stream.name, path, options)


def _read_text(stream: Stream, options: TableOptions) -> Table:
    encoding = encoding_of(stream, options.encoding)
    lines, rest = read_lines(stream, encoding, is_guess=not options.encoding), None
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if size > _SAMPLE_CHARACTERS or (stream.is_pipe and len(sample) == _SAMPLE_LINES_OF_PIPE):
            rest = lines
            break
    table = read_json(stream, sample, lines, options) or _read_lines(stream, sample, rest, options)
    table.form.insert(1, _ENCODINGS.get(encoding, encoding.upper()))
    # Excel saves text in a legacy encoding, in UTF-16, or in UTF-8 with a byte order mark.
    table.is_from_spreadsheet = encoding != "utf-8" or stream.head.startswith(b"\xef\xbb\xbf")
    return table


def _read_lines(
    stream: Stream, sample: list[str], rest: Iterator[str] | None, options: TableOptions
) -> Table:
    """Reads a text file that is not JSON as XML, a chat, fastText's format, CSV or plain lines.

    `sample` has the file's first lines. `rest` has the others, or is None if there are no more.
    """
    lines = itertools.chain(sample, rest or ())
    if options.separator == "none":
        return line_formats.read_plain_lines(stream.name, lines)
    is_named_table = stream.suffix in TABLE_SUFFIXES and options.text_column
    if not options.separator and not is_named_table:
        line_formats.refuse_by_start(stream, sample)
        table = read_xml(stream, sample, lines, options)
        table = table or line_formats.read_line_format(stream.name, sample, lines)
        if table:
            return table
    split = detect_separator([*itertools.filterfalse(is_overlong, sample)], stream.suffix, options)
    is_one_column = split and split.separator == NO_SEPARATOR and not options.no_header
    is_table = is_named_table or (
        split and split.header is not None and stream.suffix in TABLE_SUFFIXES
    )
    if not split or (is_one_column and not is_table):
        line_formats.refuse_by_lines(stream, sample)
    if not split:
        return line_formats.read_plain_lines(stream.name, lines)
    from hatekeras.files.tables.delimited import read_delimited

    return read_delimited(stream.name, sample, rest, split, options)
