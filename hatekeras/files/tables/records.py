"""Reads JSON Lines, and JSON documents in the shapes that exports and pandas write.

`pandas.read_json` would round the ids in a column with a gap, and fail a chunk for one bad line.
"""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hatekeras.errors import HatekerasError, first_line, quoted
from hatekeras.files.tables.columns import count_known, has_text
from hatekeras.files.tables.decoding import OVERLONG, whole_lines
from hatekeras.files.tables.streams import Stream
from hatekeras.files.tables.table import Row, Table, TableOptions, plain_value
from hatekeras.limits import MAX_DOCUMENT_BYTES

# An array of objects, arrays or strings, or an object.
_JSON_START = re.compile(r'\s*(\[\s*([{[]\s*"|"(\\.|[^"\\])*"\s*[,\]])|\{\s*"(\\.|[^"\\])*"\s*:)')
# NaN, which pandas writes for a gap, could not be written back as valid JSON.
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=lambda _: None, parse_float=lambda text: plain_value(float(text))
)


def read_json(
    stream: Stream, sample: list[str], rest: Iterator[str], options: TableOptions
) -> Table | None:
    """Reads a text file given its first lines and the rest, or returns None if it is not JSON."""
    content = list(filter(str.strip, sample))[:1000]
    records, lines = list(map(_record, content)), itertools.chain(sample, rest)
    if stream.suffix not in (".json", ".jsonl", ".ndjson"):
        # A file that calls itself text may hold a text that looks like JSON.
        is_text = stream.suffix == ".txt" and any(records[:1]) and not has_text(records[0], options)
        if is_text or options.no_header or not _JSON_START.match("".join(content[:3])[:10_000]):
            return None
    if not content:
        return None
    # Where the first line is no record, either a document starts or that record is broken.
    opens_document = content[0].lstrip().startswith("[") or content[0].rstrip().endswith(("[", "{"))
    if len(content) > 1 and any(records[:2]) and not opens_document:
        return Table(
            stream.name, ["JSON Lines"], _keys(records), _rows(lines), is_rectangular=False
        )
    try:
        items = _items(_DECODER.decode(_whole(stream.name, lines)), options)
    except (ValueError, RecursionError) as error:
        raise HatekerasError(
            f"{stream.name} is not valid JSON for a table: {first_line(error)}. Mend it, or save "
            "one record a line. If it holds one text a line, name it .txt and pass --no-header."
        ) from error
    cells = [item if isinstance(item, dict) else {"text": item} for item in items]
    rows = itertools.starmap(Row, enumerate(cells, start=1))
    return Table(stream.name, ["JSON"], _keys(cells), rows, "record", is_rectangular=False)


def _record(line: str) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(whole_lines(lines), start=1):
        if line is None:
            yield Row(number, {"text": None}, OVERLONG)
        elif record := _record(line):
            yield Row(number, record)
        elif line.strip():
            yield Row(number, {"text": line}, 'is not a JSON object. Write it as {"text": "..."}')


def _whole(name: str, lines: Iterator[str]) -> str:
    pieces, size = [], 0
    for line in lines:
        pieces.append(line)
        if (size := size + len(line)) > MAX_DOCUMENT_BYTES:
            raise HatekerasError(
                f"{name} is one JSON document of over {MAX_DOCUMENT_BYTES // 10**6} MB, which is "
                "the limit. Save it as JSON Lines, which has none."
            )
    return "".join(pieces)


def _items(document: Any, options: TableOptions) -> list[Any]:
    import pandas as pd

    if document and isinstance(document, list) and isinstance(document[0], list):
        numbers = list(range(1, len(document[0]) + 1))
        header, *rows = [numbers, *document] if options.no_header else document
        document = {"columns": header, "data": rows}
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [v for v in document.values() if v and isinstance(v, list) and isinstance(v[0], dict)]
    with_text = [items for items in lists if has_text(items[0], options)]
    is_nested = [isinstance(value, list | dict) for value in document.values()]
    if document.keys() >= {"columns", "data"}:
        frame = pd.DataFrame(document["data"], columns=document["columns"], dtype=object)
        return plain_value(frame.to_dict("records"))
    if all(is_nested) and not lists and count_known(document, options):
        return plain_value(pd.DataFrame(document, dtype=object).to_dict("records"))
    # Prodigy and Telegram repeat a record's text in a list of its tokens.
    if isinstance(document.get("text"), str):
        return [document]
    if len(with_text) == 1 or (len(lists) == 1 and not has_text(document, options)):
        return (with_text or lists)[0]
    if all(isinstance(value, dict) for value in document.values()):
        return [{"key": key} | record for key, record in document.items()]
    if len(lists) > 1 and not has_text(document, options):
        raise ValueError(f"it holds no single list of records, but {quoted(document)}")
    return [document]


def _keys(records: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(itertools.chain.from_iterable(records))) or ["text"]
