"""Reads JSON Lines, and JSON documents in the shapes that exports and pandas write."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hatekeras.errors import HatekerasError, first_line, quoted
from hatekeras.files.tables.columns import count_known, fold, text_names
from hatekeras.files.tables.decoding import OVERLONG, is_overlong, whole_lines
from hatekeras.files.tables.grids import numbered_header
from hatekeras.files.tables.streams import Stream
from hatekeras.files.tables.table import Row, Table, TableOptions, as_text
from hatekeras.limits import MAX_DOCUMENT_BYTES

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_SUFFIXES = (*_LINES_SUFFIXES, ".json")
# An array of objects, of arrays or of strings, or an object.
_JSON_START = re.compile(r'\[\s*([{[]\s*"|"(\\.|[^"\\])*"\s*[,\]])|\{\s*"(\\.|[^"\\])*"\s*:')


def read_json(
    stream: Stream, sample: list[str], rest: Iterator[str], options: TableOptions
) -> Table | None:
    """Reads a text file given its first lines and the rest, or returns None if it is not JSON."""
    content = [line.strip() for line in sample if line.strip()]
    if not content or (options.no_header and stream.suffix not in _SUFFIXES):
        return None
    first = _parse_line(content[0])
    if stream.suffix not in _SUFFIXES:
        # A file that calls itself text may hold a text that looks like JSON.
        is_text = stream.suffix == ".txt" and first is not None and not _has_text(first, options)
        if is_text or not _JSON_START.match("".join(content[:3])[:10_000]):
            return None
    if first is not None:
        is_lines = len(content) > 1 or _is_record(first, options)
    else:
        # Either a document starts here, or the first of many records is broken.
        opens_document = content[0].startswith("[") or content[0].endswith(("[", "{"))
        has_records = stream.suffix in _LINES_SUFFIXES or any(map(_parse_line, content[1:2]))
        is_lines = has_records and not opens_document
    lines = itertools.chain(sample, rest)
    if is_lines:
        return _lines_table(stream, sample, lines)
    return _document_table(stream, lines, options)


def _has_text(record: dict[str, Any], options: TableOptions) -> bool:
    names = text_names(options)
    return any(fold(key) in names and as_text(value) is not None for key, value in record.items())


def _is_record(value: dict[str, Any], options: TableOptions) -> bool:
    """Tells one row from an object that holds a whole table."""
    nested = [item for item in value.values() if isinstance(item, list | dict)]
    holds_rows = any(_is_list_of_records(item) and _has_text(item[0], options) for item in nested)
    return not nested or (_has_text(value, options) and not holds_rows)


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


# NaN, which pandas writes for a gap, could not be written back as valid JSON.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None, parse_float=_finite)


def _parse_line(line: str) -> dict[str, Any] | None:
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _lines_table(stream: Stream, sample: list[str], lines: Iterator[str]) -> Table:
    first_records = (_parse_line(line) or {} for line in sample if not is_overlong(line))
    columns = _keys(first_records) or ["text"]
    return Table(stream.name, ["JSON Lines"], columns, _line_rows(lines), is_rectangular=False)


def _line_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(whole_lines(lines), start=1):
        if line is None:
            yield Row(number, {"text": None}, OVERLONG)
        elif (record := _parse_line(line)) is not None:
            yield Row(number, record)
        elif line.strip():
            yield Row(number, {"text": line}, 'is not a JSON object. Write it as {"text": "..."}')


def _document_table(stream: Stream, lines: Iterator[str], options: TableOptions) -> Table:
    pieces, size = [], 0
    for line in lines:
        pieces.append(line)
        if (size := size + len(line)) > MAX_DOCUMENT_BYTES:
            raise HatekerasError(
                f"{stream.name} is one JSON document of over {MAX_DOCUMENT_BYTES // 10**6} MB, "
                "which is the limit. Save it as JSON Lines, which has none."
            )
    values = list(_documents(stream.name, "".join(pieces)))
    items = _items(stream.name, values[0], options) if len(values) == 1 else values
    rows = [
        Row(number, item if isinstance(item, dict) else {"text": item})
        for number, item in enumerate(items, start=1)
    ]
    columns = _keys(row.cells for row in rows) or ["text"]
    return Table(stream.name, ["JSON"], columns, iter(rows), "record", is_rectangular=False)


def _documents(source: str, content: str) -> Iterator[Any]:
    """Yields each value of `content`: `jq` writes several indented ones in a row."""
    between, position = re.compile(r"[\s,]*"), 0
    while (gap := between.match(content, position)) and gap.end() < len(content):
        try:
            value, position = _DECODER.raw_decode(content, gap.end())
        except (ValueError, RecursionError) as error:
            raise HatekerasError(
                f"{source} is not valid JSON: {first_line(error)}. Mend that place, or export the "
                "file again. If it holds one text a line, name it .txt and pass --no-header."
            ) from error
        yield value


def _items(source: str, document: Any, options: TableOptions) -> list[Any]:
    if isinstance(document, list):
        is_grid = document and all(isinstance(item, list) for item in document)
        if is_grid and options.no_header:
            return _zipped(numbered_header(len(document[0])), document)
        return _zipped(document[0], document[1:]) if is_grid else document
    if not isinstance(document, dict) or _is_record(document, options):
        return [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _zipped(document["columns"], document["data"])
    lists = [key for key, value in document.items() if _is_list_of_records(value)]
    with_text = [key for key in lists if _has_text(document[key][0], options)]
    if len(with_text or lists) == 1:
        return document[(with_text or lists)[0]]
    if not lists and count_known(document, options):
        return _from_columns(source, document)
    if not lists and all(isinstance(value, dict) for value in values):
        return [{"key": key} | record for key, record in document.items()]
    raise HatekerasError(
        f"{source} holds no single list of records. Its keys are {quoted(document)}. Save the "
        "list that you mean as a file of its own."
    )


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _zipped(names: list[Any], rows: list[Any]) -> list[Any]:
    return [
        dict(zip(map(str, names), row, strict=True))
        if isinstance(row, list) and len(row) == len(names)
        else row
        for row in rows
    ]


def _from_columns(source: str, document: dict[str, Any]) -> list[dict[str, Any]]:
    if len({len(column) for column in document.values() if isinstance(column, list)}) > 1:
        raise HatekerasError(f"The lists in {source} differ in length. Export the file again.")
    columns = {
        name: column if isinstance(column, dict) else dict(enumerate(column))
        for name, column in document.items()
        if isinstance(column, list | dict)
    }
    return [
        {name: column.get(index) for name, column in columns.items()}
        for index in _keys(columns.values())
    ]


def _keys(records: Iterable[dict[Any, Any]]) -> list[Any]:
    return list(dict.fromkeys(itertools.chain.from_iterable(records)))
