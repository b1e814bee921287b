"""Cuts a JSON or XML document of any size into pieces that fit in memory, while it is parsed.

A small document is one piece. In a large one, a long list is cut between its items. Each piece
keeps the nesting of the whole document, with a `PartialRecord` for each object that encloses those
items. The parsers are in json_parsing.py and xml_parsing.py.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from hatekeras.errors import HatekerasError
from hatekeras.files.tables.record_parts import PartialRecord
from hatekeras.limits import MAX_NESTING, MAX_RECORD_CHARACTERS

PIECE_CHARACTERS = 2_000_000
_CHUNK_CHARACTERS = 1 << 16
# This overhead is added to the size of each value, because even an empty value takes memory.
_VALUE_CHARACTERS = 8


@dataclass(slots=True)
class OpenContainer:
    """A list or an object whose end the parser has not reached yet.

    Attributes:
        key: The container's key in its parent.
        size: The approximate number of characters in it so far.
        was_cut: Whether some of its items have already been moved into a piece.
    """

    value: Any
    key: str
    size: int = 0
    was_cut: bool = False


class PieceBuilder:
    """Builds a document from a parser's events, emitting long lists in pieces to bound memory."""

    def __init__(self, name: str) -> None:
        self.name, self.stack = name, [OpenContainer([], "")]
        self.pieces: list[Any] = []
        self.unparsed = 0

    def open(self, container: Any, key: str) -> None:
        self.stack.append(OpenContainer(container, key))
        if len(self.stack) > MAX_NESTING:
            raise HatekerasError(
                f"{self.name} is nested over {MAX_NESTING:,} deep, which is the limit. Save it "
                "as JSON Lines or CSV, with a comment a row."
            )

    def add(self, value: Any, key: str, size: int) -> None:
        top = self.stack[-1]
        top.size += size + _VALUE_CHARACTERS
        if isinstance(top.value, dict):
            top.value[key] = value
            return
        top.value.append(value)
        if top.size > PIECE_CHARACTERS and isinstance(value, dict) and len(self.stack) > 1:
            self._cut()

    def close(self) -> OpenContainer:
        if self.stack[-1].was_cut and self.stack[-1].value:
            self._cut()
        return self.stack.pop()

    def _cut(self) -> None:
        """Moves the finished items of every open list into a new, smaller document in `pieces`."""
        self.stack[-1].was_cut = True
        piece: Any = None
        key = ""
        for each in reversed(self.stack[1:]):
            if isinstance(each.value, list):
                piece = [*each.value] if piece is None else [*each.value, piece]
                each.value, each.size = [], 0
            else:
                # The XML parser wraps every child element in a list until its parent ends. This
                # parent is still open, so its one-item lists are unwrapped here.
                fields = {
                    k: v[0] if type(v) is list and len(v) == 1 else v for k, v in each.value.items()
                }
                simple = {k: v for k, v in fields.items() if not isinstance(v, dict | list)}
                piece = PartialRecord(simple | {key: piece})
            key = each.key
        self.pieces.append(piece)

    def take_pieces(self, unparsed: int) -> list[Any]:
        """Returns the finished pieces, and raises if the part that is still open is too large.

        Args:
            unparsed: How many characters the parser has buffered without emitting an event.
        """
        if sum(each.size for each in self.stack) + unparsed > MAX_RECORD_CHARACTERS:
            raise HatekerasError(
                f"{self.name} has over {MAX_RECORD_CHARACTERS:,} characters outside any list of "
                "records, which is the limit. Save it as JSON Lines or CSV, with a comment a row."
            )
        pieces, self.pieces = self.pieces, []
        return pieces


def chunks(lines: Iterable[str]) -> Iterator[str]:
    """Regroups lines, which may be very short or very long, into strings of a similar size."""
    buffered, size = [], 0
    for line in lines:
        buffered.append(line)
        size += len(line)
        if size >= _CHUNK_CHARACTERS:
            text, buffered, size = "".join(buffered), [], 0
            for start in range(0, len(text), 2 * _CHUNK_CHARACTERS):
                yield text[start : start + 2 * _CHUNK_CHARACTERS]
    if size:
        yield "".join(buffered)
