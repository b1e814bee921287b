"""Works out what a file is from its content, and hands it to the right reader."""

import logging
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hatekeras.files.atomic import explain_write_errors
from hatekeras.files.tables.decoding import detect_encoding, encoding_name, is_overlong, read_lines
from hatekeras.files.tables.delimited import read_text
from hatekeras.files.tables.grids import SAMPLE_ROWS
from hatekeras.files.tables.records import read_json
from hatekeras.files.tables.streams import Stream, open_stream
from hatekeras.files.tables.table import FrameSource, Row, Table, TableOptions, plain_value

logger = logging.getLogger(__name__)


_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_START = b"PAR1\x15"
_SAMPLE_CHARACTERS = 4_000_000


@contextmanager
def open_table(source: str, options: TableOptions) -> Iterator[Table]:
    """Opens a file, or standard input for `-`. Text and Parquet are streamed."""
    if isinstance(source, FrameSource):
        frame = source.frame.astype(object).where(source.frame.notna(), None).rename(columns=str)
        rows = (Row(n, plain_value(cells)) for n, cells in enumerate(frame.to_dict("records"), 1))
        yield Table(source, ["a DataFrame"], list(frame.columns), rows, "row")
        return
    with open_stream(source) as stream, _open(stream, options) as table:
        if stream.is_gzip:
            table.form.insert(0, "gzip")
        yield table


def announce(table: Table, findings: Mapping[str, str | None]) -> None:
    """Says in one line what was detected."""
    found = "; ".join(f"{what} {value}" for what, value in findings.items() if value)
    logger.info("%s: %s; %s", table.name, ", ".join(table.form), found)


@contextmanager
def _open(stream: Stream, options: TableOptions) -> Iterator[Table]:
    # These two libraries take long to import.
    if stream.head.startswith(_WORKBOOK_STARTS):
        from hatekeras.files.tables.workbooks import read_workbook

        with _on_disk(stream) as path:
            yield read_workbook(stream.name, path, options)
    elif stream.head.startswith(_PARQUET_START):
        from hatekeras.files.tables.parquet import read_parquet

        with _on_disk(stream) as path:
            yield read_parquet(stream.name, path)
    else:
        yield _text_table(stream, options)


def _text_table(stream: Stream, options: TableOptions) -> Table:
    encoding = detect_encoding(stream, options.encoding)
    lines = read_lines(stream, encoding)
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) == SAMPLE_ROWS or size > _SAMPLE_CHARACTERS or is_overlong(line):
            break
    table = read_json(stream, sample, lines, options) or read_text(stream, sample, lines, options)
    table.form.insert(1, encoding_name(encoding))
    table.is_from_spreadsheet = encoding != "utf-8"
    return table


@contextmanager
def _on_disk(stream: Stream) -> Iterator[Path]:
    """Yields a file with the stream's bytes, for a format whose index is at its end."""
    if stream.path:
        yield stream.path
        return
    with tempfile.NamedTemporaryFile() as copy:
        with explain_write_errors(copy.name):
            copy.writelines(iter(lambda: stream.file.read(1 << 20), b""))
            copy.flush()
        yield Path(copy.name)
