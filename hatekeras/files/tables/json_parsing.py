"""Parses JSON incrementally, so that a document of any size can be read in pieces."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import ijson

from hatekeras.errors import first_line
from hatekeras.files.tables.pieces import PieceBuilder, chunks
from hatekeras.files.tables.table import plain_value


def json_pieces(name: str, lines: Iterable[str]) -> Iterator[Any]:
    """Yields a JSON document in pieces. Raises ValueError if the text is not valid JSON."""
    builder, events, key, unparsed = PieceBuilder(name), ijson.sendable_list(), "", 0
    parser = ijson.basic_parse_coro(events)
    try:
        for chunk in chunks(lines):
            parser.send(chunk.encode())
            unparsed = 0 if events else unparsed + len(chunk)
            for event, value in events:
                if event == "map_key":
                    key = value
                elif event == "string":
                    builder.add(value, key, len(key) + len(value))
                elif event in ("start_map", "start_array"):
                    builder.open({} if event == "start_map" else [], key)
                elif event in ("end_map", "end_array"):
                    closed = builder.close()
                    builder.add(closed.value, closed.key, len(closed.key) + closed.size)
                else:
                    value = plain_value(float(value)) if isinstance(value, Decimal) else value
                    builder.add(value, key, len(key))
            events.clear()
            yield from builder.take_pieces(unparsed)
        parser.close()
    except ijson.JSONError as error:
        raise ValueError(first_line(error)) from error
    yield from builder.stack[0].value
