"""Reads JSON Lines, JSON documents and XML.

`pandas.read_json` would round the ids in a column with a gap, and fail a chunk for one bad line.
"""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.tables.columns import count_known_names, has_text
from hatekeras.files.tables.decoding import OVERLONG, is_overlong
from hatekeras.files.tables.exports import as_rows
from hatekeras.files.tables.pieces import HTML_TAGS, json_pieces, xml_pieces
from hatekeras.files.tables.streams import Stream
from hatekeras.files.tables.table import Row, Table, TableOptions, plain_value
from hatekeras.limits import MAX_DOCUMENT_BYTES

# Up to this size, a document or a line is parsed at once, which is faster and allows NaN.
WHOLE_CHARACTERS = 10_000_000
# An array of objects, arrays or strings, or an object.
_JSON_START = re.compile(r'\s*(\[\s*([{[]\s*"|"(\\.|[^"\\])*"\s*[,\]])|\{\s*"(\\.|[^"\\])*"\s*:)')
# X's archive is JavaScript: `window.YTD.tweets.part0 = [...]`.
_ASSIGNMENT = re.compile(r"\s*((var|let|const) +)?[\w$.]+\s*=\s*(?=\[\s*(\{|\]\s*;?\s*$)|\{\s*\")")
_XML_START = re.compile(
    r"\s*<(\?xml|!DOCTYPE|!--.*?-->\s*<|(?P<tag>[\w:.-]+)(\s[^<>]*)?>\s*<[\w!])", re.S
)
# NaN, which pandas writes for a gap, could not be written back as valid JSON.
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=lambda _: None, parse_float=lambda text: plain_value(float(text))
)


def read_json(
    stream: Stream, sample: list[str], rest: Iterator[str], options: TableOptions
) -> Table | None:
    """Reads a text file given its first lines and the rest, or returns None if it is not JSON."""
    content = list(itertools.islice(filter(str.strip, sample), 20))
    start, lines = "".join(content)[:10_000], itertools.chain(sample, rest)
    is_named_json = stream.suffix in (".json", ".jsonl", ".ndjson")
    if not content or (options.separator == "none" and not is_named_json):
        return None
    if _ASSIGNMENT.match(start):
        return _read_document(stream, _without_assignment(lines), options, True)
    if not is_named_json:
        # A file that calls itself text may hold a text that looks like JSON.
        records = list(map(_record, content))
        is_text = stream.suffix == ".txt" and records[0] and not all(records)
        if (
            (is_text and not has_text(records[0], options))
            or options.no_header
            or not _JSON_START.match(start)
        ):
            return None
    # Where the first line is no record, either a document starts or that record is broken.
    opens_document = content[0].lstrip().startswith("[") or content[0].rstrip().endswith(("[", "{"))
    if not opens_document or _record(content[0]):
        head = _take(lines, WHOLE_CHARACTERS if is_overlong(content[0]) else 0)
        first = [line for line in "".join(head).split("\n", 2) if line.strip()] if head else content
        lines = itertools.chain(head, lines)
        if len(first) > 1 and any(map(_record, first[:2])):
            table = Table(stream.name, ["JSON Lines"], [], _rows(lines), is_rectangular=False)
            return as_rows(table, options)
    return _read_document(stream, lines, options, bool(re.search(r'"\s*[:,\]]', start)))


def read_xml(
    stream: Stream, sample: list[str], lines: Iterator[str], options: TableOptions
) -> Table | None:
    """Returns None if the file is not XML. `lines` starts with `sample`."""
    start = _XML_START.match(text := "".join(sample[:200])[:10_000])
    # A line of chat may start with a name in angle brackets, but closes no tag.
    is_closed = "</" in text or "/>" in text
    is_xml = start and (not start["tag"] or (is_closed and start["tag"].lower() not in HTML_TAGS))
    if not is_xml and not (stream.suffix in (".xml", ".wxr") and text.lstrip().startswith("<")):
        return None
    return _table_of_pieces(stream.name, "XML", xml_pieces(stream.name, lines), options)


def _table_of_pieces(name: str, form: str, pieces: Iterable[Any], options: TableOptions) -> Table:
    """A piece that is a list gives its items as rows, and any other is one row to search."""
    first = next(pieces := iter(pieces))
    plain_depth = -1 if form == "XML" else int(isinstance(first, dict))
    pieces = itertools.chain([first], pieces)
    del first
    items = (item for piece in pieces for item in (piece if isinstance(piece, list) else [piece]))
    rows = (Row(0, _as_record(item)) for item in items)
    table = Table(name, [form], [], rows, "record", is_rectangular=False)
    return as_rows(table, options, plain_depth)


def _as_record(item: Any) -> dict[str, Any]:
    if isinstance(item, list) and any(isinstance(each, dict) for each in item):
        return {"items": item}
    return item if isinstance(item, dict) else {"text": item}


def _record(line: str) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return {}
    # An API's page may be a bare list.
    is_page = isinstance(record, list) and all(isinstance(item, dict) for item in record)
    return record if isinstance(record, dict) else {"items": record} if is_page else {}


def _rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, start=1):
        if is_overlong(line):
            yield _long_row(number, line, lines)
        elif record := _record(line):
            yield Row(number, record)
        elif line.strip():
            fault = 'is not a JSON object. Write it as {"text": "..."}'
            yield Row(number, {"text": line.rstrip("\r\n")}, fault)


def _long_row(number: int, line: str, lines: Iterator[str]) -> Row:
    """Reads the rest of a line past the limit, which only a page of many records may pass."""
    end = line
    while not end.endswith(("\r", "\n")):
        end = next(lines, "\n")
        line += end if len(line) <= WHOLE_CHARACTERS else ""
    record = _record(line)
    if any(isinstance(value, dict | list) for value in record.values()):
        return Row(number, record)
    return Row(number, {"text": None}, OVERLONG)


def _take(lines: Iterator[str], size: int) -> list[str]:
    """Takes lines until they have `size` characters."""
    taken = []
    while size > 0 and (line := next(lines, None)) is not None:
        taken.append(line)
        size -= len(line)
    return taken


def _without_assignment(lines: Iterator[str]) -> Iterator[str]:
    """Drops what comes before the JSON of a script, and the semicolon after it."""
    previous = next(line for line in lines if "=" in line).partition("=")[2]
    for line in lines:
        if line.strip() or is_overlong(line):
            yield previous
            previous = line
    yield previous.rstrip().removesuffix(";")


def _read_document(
    stream: Stream, lines: Iterator[str], options: TableOptions, is_plainly_json: bool
) -> Table:
    def pieces() -> Iterator[Any]:
        with _explain_json_errors(stream.name, is_plainly_json):
            text = "".join(_take(lines, WHOLE_CHARACTERS))
            if len(text) >= WHOLE_CHARACTERS and _has_long_list(stream.name, text):
                yield from json_pieces(stream.name, itertools.chain([text], lines))
            else:
                yield _from_pandas(_parse(stream.name, _whole(stream, text, lines)), options)

    return _table_of_pieces(stream.name, "JSON", pieces(), options)


@contextmanager
def _explain_json_errors(name: str, is_plainly_json: bool) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        other = "" if is_plainly_json else " If it holds one text a line, name it .txt."
        raise HatekerasError(
            f"{name} is not valid JSON for a table: {first_line(error)}. Mend it, or save one "
            f"record a line.{other}"
        ) from error


def _has_long_list(name: str, start: str) -> bool:
    """Whether a document can be cut into pieces. Those that pandas writes by column cannot."""
    with suppress(ValueError, HatekerasError):
        return next(json_pieces(name, [start]), None) is not None
    return False


def _whole(stream: Stream, start: str, rest: Iterator[str]) -> str:
    size = stream.path.stat().st_size if stream.path else 0
    more = _take(rest, MAX_DOCUMENT_BYTES) if size <= MAX_DOCUMENT_BYTES else []
    if max(size, len(start) + sum(map(len, more))) > MAX_DOCUMENT_BYTES:
        raise HatekerasError(
            f"{stream.name} is one JSON document of over {MAX_DOCUMENT_BYTES // 10**6} MB, which "
            "is the limit unless it is valid JSON with its records in long lists. Save it as "
            "JSON Lines, which has none."
        )
    return "".join([start, *more])


def _parse(name: str, text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        # The json module calls itself for each level, and ijson does not.
        pieces = json_pieces(name, [text])
        return [item for p in pieces for item in (p if isinstance(p, list) else [p])]


def _from_pandas(document: Any, options: TableOptions) -> Any:
    """Returns a list of records for a table that is stored by column or as lists of cells."""
    first = document[0] if document and isinstance(document, list) else None
    if isinstance(first, list) and not any(isinstance(item, dict | list) for item in first):
        numbers = list(range(1, len(first) + 1))
        header, *rows = [numbers, *document] if options.no_header else document
        document = {"columns": header, "data": rows}
    if not isinstance(document, dict):
        return document
    if document.keys() >= {"columns", "data"}:
        data, names = document["data"], document["columns"]
    elif count_known_names(document, options) and _are_columns(document):
        data, names = document, None
    else:
        return document
    import pandas as pd

    return plain_value(pd.DataFrame(data, columns=names, dtype=object).to_dict("records"))


def _are_columns(document: dict[str, Any]) -> bool:
    """Whether each value is a list of cells, or an object of cells under the same row names."""
    columns = list(document.values())
    if all(isinstance(column, list) for column in columns):
        return not any(isinstance(item, dict) for column in columns for item in column[:1])
    if not all(
        isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns
    ):
        return False
    # Comments that are kept by id have this shape too, but are objects.
    has_cells = any(not any(isinstance(cell, dict) for cell in c.values()) for c in columns)
    return has_cells and not count_known_names(columns[0], TableOptions())
