"""Reads JSON Lines, JSON documents and XML.

`pandas.read_json` is not used, because it rounds large ids in a column with a missing value, and
one bad line makes it reject a whole chunk.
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
from hatekeras.files.tables.json_parsing import json_pieces
from hatekeras.files.tables.streams import Stream
from hatekeras.files.tables.table import Row, Table, TableOptions, plain_value
from hatekeras.files.tables.xml_parsing import HTML_TAGS, xml_pieces
from hatekeras.limits import MAX_DOCUMENT_BYTES

# A document or a line up to this size is parsed whole by `json`, which is faster than the streaming
# parser and accepts NaN.
WHOLE_CHARACTERS = 10_000_000
# This pattern matches the start of a JSON object, or of an array of objects, arrays or strings.
_JSON_START = re.compile(r'\s*(\[\s*([{[]\s*"|"(\\.|[^"\\])*"\s*[,\]])|\{\s*"(\\.|[^"\\])*"\s*:)')
# An X (Twitter) archive stores its JSON in JavaScript: `window.YTD.tweets.part0 = [...]`.
_ASSIGNMENT = re.compile(r"\s*((var|let|const) +)?[\w$.]+\s*=\s*(?=\[\s*(\{|\]\s*;?\s*$)|\{\s*\")")
_XML_START = re.compile(
    r"\s*<(\?xml|!DOCTYPE|!--.*?-->\s*<|(?P<tag>[\w:.-]+)(\s[^<>]*)?>\s*<[\w!])", re.S
)
# NaN and infinity are read as None, because they could not be written back as valid JSON.
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=lambda _: None, parse_float=lambda text: plain_value(float(text))
)


def read_json(
    stream: Stream, sample: list[str], rest: Iterator[str], options: TableOptions
) -> Table | None:
    """Reads JSON or JSON Lines, or returns None if the file is neither.

    `sample` has the file's first lines, and `rest` has the others.
    """
    content = list(itertools.islice(filter(str.strip, sample), 20))
    start, lines = "".join(content)[:10_000], itertools.chain(sample, rest)
    is_named_json = stream.suffix in (".json", ".jsonl", ".ndjson")
    if not content or (options.separator == "none" and not is_named_json):
        return None
    if _ASSIGNMENT.match(start):
        return _read_document(stream, _without_assignment(lines), options, True)
    if not is_named_json:
        # A .txt file may have one comment on each line, of which the first happens to look like
        # JSON. Such a file is not read as JSON.
        records = list(map(_record, content))
        is_text = stream.suffix == ".txt" and records[0] and not all(records)
        if (
            (is_text and not has_text(records[0], options))
            or options.no_header
            or not _JSON_START.match(start)
        ):
            return None
    # Decide between JSON Lines and one multi-line document. A first line that opens a list or an
    # object without closing it starts a document. Otherwise, the file is JSON Lines if it has
    # several lines and either of the first two parses as a record.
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
    """Reads XML, or returns None if the file is not XML.

    `sample` has the file's first lines, and `lines` has all of them.
    """
    text = "".join(sample[:200])[:10_000]
    start = _XML_START.match(text)
    # An IRC log also has lines that start with "<name>", but it has no closing tags.
    is_closed = "</" in text or "/>" in text
    is_xml = start and (not start["tag"] or (is_closed and start["tag"].lower() not in HTML_TAGS))
    if not is_xml and not (stream.suffix in (".xml", ".wxr") and text.lstrip().startswith("<")):
        return None
    return _table_of_pieces(stream.name, "XML", xml_pieces(stream.name, lines), options)


def _table_of_pieces(name: str, form: str, pieces: Iterable[Any], options: TableOptions) -> Table:
    """Builds a table from a JSON or XML document that is parsed in memory-sized `pieces`."""
    pieces = iter(pieces)
    first = next(pieces)
    plain_depth = -1 if form == "XML" else int(isinstance(first, dict))
    pieces = itertools.chain([first], pieces)
    # The first piece of the document may be large. Dropping this reference lets it be freed once
    # its rows have been read.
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
    """Parses one line of JSON Lines, or returns an empty dict if the line is not a record."""
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return {}
    # A line may be one page of an API's results, saved as a bare list of records.
    is_page = isinstance(record, list) and all(isinstance(item, dict) for item in record)
    if is_page:
        return {"items": record}
    return record if isinstance(record, dict) else {}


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
    """Reads a line of JSON Lines that is over the length limit, and so arrives in several parts.

    The line is accepted if it has nested values, since it may be a page of many comments. Otherwise
    the row is marked as malformed.
    """
    end = line
    while not end.endswith(("\r", "\n")):
        end = next(lines, "\n")
        line += end if len(line) <= WHOLE_CHARACTERS else ""
    record = _record(line)
    if any(isinstance(value, dict | list) for value in record.values()):
        return Row(number, record)
    return Row(number, {"text": None}, OVERLONG)


def _take(lines: Iterator[str], size: int) -> list[str]:
    """Consumes and returns lines until they add up to `size` characters or run out."""
    taken = []
    while size > 0 and (line := next(lines, None)) is not None:
        taken.append(line)
        size -= len(line)
    return taken


def _without_assignment(lines: Iterator[str]) -> Iterator[str]:
    """Turns the JavaScript `name = [...];` into JSON by dropping the name and the semicolon."""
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
    """Whether a document's start has a list long enough to be cut into pieces and streamed.

    A table that pandas saved column by column has no such list, and must be parsed whole.
    """
    with suppress(ValueError, HatekerasError):
        return next(json_pieces(name, [start]), None) is not None
    return False


def _whole(stream: Stream, start: str, rest: Iterator[str]) -> str:
    """Returns the whole document as one string, or raises if it is over the size limit."""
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
        # The `json` module recurses for each level of nesting. ijson does not, so it can go deeper.
        pieces = json_pieces(name, [text])
        return [item for p in pieces for item in (p if isinstance(p, list) else [p])]


def _from_pandas(document: Any, options: TableOptions) -> Any:
    """Converts a table stored by column or as lists of cells, as pandas can save it, to records.

    Any other document is returned unchanged.
    """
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
    # `{"c1": {...}, "c2": {...}}` may also be comments keyed by id. It is taken for columns only if
    # some column has no nested objects, and the inner keys are not usual field names.
    has_cells = any(not any(isinstance(cell, dict) for cell in c.values()) for c in columns)
    return has_cells and not count_known_names(columns[0], TableOptions())
