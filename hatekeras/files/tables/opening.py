"""Works out what a file is from its content, and hands it to the right reader."""

import itertools
import logging
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from hatekeras.errors import HatekerasError
from hatekeras.files.atomic import explain_write_errors
from hatekeras.files.tables.decoding import (
    OVERLONG,
    encoding_of,
    is_overlong,
    read_lines,
    whole_lines,
)
from hatekeras.files.tables.dialects import find_split
from hatekeras.files.tables.records import read_json
from hatekeras.files.tables.streams import (
    Stream,
    check_ahead,
    check_unpacked_size,
    open_stream,
    stream_of,
)
from hatekeras.files.tables.table import (
    PLAIN_LINES,
    FrameSource,
    Row,
    Table,
    TableOptions,
    plain_value,
)

logger = logging.getLogger(__name__)

_SAMPLE_CHARACTERS = 1_000_000
# Fewer than a batch of texts, so that a slow pipe is not kept waiting.
_SAMPLE_LINES_OF_PIPE = 200
_ENCODINGS = {"cp1252": "Windows-1252"}


@contextmanager
def open_table(source: str, options: TableOptions) -> Iterator[Table]:
    """Opens a file, or standard input for `-`. Text and Parquet are streamed."""
    with ExitStack() as stack:
        if isinstance(source, FrameSource):
            frame = (
                source.frame.astype(object).where(source.frame.notna(), None).rename(columns=str)
            )
            rows = itertools.starmap(Row, enumerate(plain_value(frame.to_dict("records")), 1))
            yield Table(source, ["a DataFrame"], list(frame.columns), rows, "row")
        else:
            yield _read(stack.enter_context(open_stream(source)), options, stack)


def announce(table: Table, findings: Mapping[str, str | None]) -> None:
    """Says in one line what was detected."""
    found = "; ".join(f"{what} {value}" for what, value in findings.items() if value)
    logger.info("%s: %s; %s", table.name, ", ".join(table.form), found)


def _read(stream: Stream, options: TableOptions, stack: ExitStack) -> Table:
    if not stream.head.startswith((b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_text(stream, options)
    # These formats have their index at the end.
    if (path := stream.path) is None:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "table")
        with explain_write_errors(path), path.open("wb") as copy:
            shutil.copyfileobj(stream.file, copy)
    if stream.head.startswith(b"PAR1"):
        from hatekeras.files.tables.parquet import parquet_rows

        rows = parquet_rows(stream.name, path)
        return Table(stream.name, ["Parquet"], list(next(rows).cells), rows, "row")
    if zipfile.is_zipfile(path) and (inner := _unzipped(stream.name, path, stack)):
        return _read_text(inner, options)
    from hatekeras.files.tables.workbooks import read_workbook

    return read_workbook(stream.name, path, options)


def _unzipped(name: str, path: Path, stack: ExitStack) -> Stream | None:
    """Returns the one file in a zip archive, or None for a workbook."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
        check_unpacked_size(name, path.stat().st_size, sum(m.file_size for m in archive.infolist()))
        names = [n for n in archive.namelist() if not n.startswith("__MACOSX") and n[-1:] != "/"]
        if any(member.startswith("xl/") or member == "content.xml" for member in names):
            return None
        (only,) = names
        packed = partial(int, archive.getinfo(only).compress_size)
        check_ahead(stack.enter_context(archive.open(only)).readinto, name, packed)  # type: ignore[attr-defined]
        fill = stack.enter_context(archive.open(only)).readinto  # type: ignore[attr-defined]
        return stream_of(fill, name, only, False, packed)
    except (zipfile.BadZipFile, RuntimeError, ValueError) as error:
        raise HatekerasError(
            f"{name} is a zip archive that is damaged, has a password or holds several files. "
            "Unpack it, and name the file inside."
        ) from error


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
    table = read_json(stream, sample, lines, options)
    if not table and (
        split := find_split([*itertools.filterfalse(is_overlong, sample)], stream.suffix, options)
    ):
        from hatekeras.files.tables.delimited import read_delimited

        table = read_delimited(stream.name, sample, rest, split, options)
    if not table:
        numbered = enumerate(whole_lines(itertools.chain(sample, lines)), start=1)
        rows = (Row(n, {"text": line}, OVERLONG if line is None else None) for n, line in numbered)
        table = Table(stream.name, [PLAIN_LINES], ["text"], rows)
    table.form.insert(1, _ENCODINGS.get(encoding, encoding.upper()))
    table.is_from_spreadsheet = encoding != "utf-8" or stream.head.startswith(b"\xef\xbb\xbf")
    return table
