"""Parses JSON and XML of any size incrementally, and yields pieces that fit in memory.

A small document is one piece. In a large one, a long list is cut between its items. Each piece
keeps the nesting of the whole document, with a `PartialRecord` for each object that encloses those
items.
"""

import re
import xml.sax
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import defusedxml.sax
import ijson

from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.tables.record_parts import PartialRecord, is_comments_key
from hatekeras.files.tables.table import plain_value
from hatekeras.limits import MAX_NESTING, MAX_RECORD_CHARACTERS

PIECE_CHARACTERS = 2_000_000
_CHUNK_CHARACTERS = 1 << 16
# This overhead is added to the size of each value, because even an empty value takes memory.
_VALUE_CHARACTERS = 8
HTML_TAGS = {
    "a", "b", "blockquote", "br", "code", "del", "div", "em", "i", "img", "li", "ol", "p",
    "pre", "s", "span", "strong", "sub", "sup", "u", "ul",
}  # fmt: skip
_INLINE_TAGS = {"a", "b", "code", "del", "em", "i", "s", "span", "strong", "sub", "sup", "u"}
# XML forbids these characters, but WordPress and Disqus export them as commenters typed them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(slots=True)
class _OpenContainer:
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


class _Builder:
    """Builds a document from a parser's events, emitting long lists in pieces to bound memory."""

    def __init__(self, name: str) -> None:
        self.name, self.stack = name, [_OpenContainer([], "")]
        self.pieces: list[Any] = []
        self.unparsed = 0

    def open(self, container: Any, key: str) -> None:
        self.stack.append(_OpenContainer(container, key))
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

    def close(self) -> _OpenContainer:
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


def _chunks(lines: Iterable[str]) -> Iterator[str]:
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


def json_pieces(name: str, lines: Iterable[str]) -> Iterator[Any]:
    """Yields a JSON document in pieces. Raises ValueError if the text is not valid JSON."""
    builder, events, key, unparsed = _Builder(name), ijson.sendable_list(), "", 0
    parser = ijson.basic_parse_coro(events)
    try:
        for chunk in _chunks(lines):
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


@dataclass(slots=True)
class _Element:
    """An XML element whose end tag has not been reached yet.

    Attributes:
        run: The tag of the latest child. Consecutive children with one tag form a run, which the
            builder collects in a list.
        earlier_runs: The lists of earlier children by tag, which are reopened if the tag recurs.
    """

    tag: str
    text: list[str] = field(default_factory=list)
    run: str = ""
    earlier_runs: dict[str, _OpenContainer] = field(default_factory=dict)


class _XmlHandler(xml.sax.ContentHandler):
    """Converts each XML element to a dict, with its attributes and children as fields.

    XML has no list type. Children with the same tag become a list if there are several, or if the
    tag is a name for comments.
    """

    def __init__(self, builder: _Builder) -> None:
        super().__init__()
        self.builder, self.elements = builder, [_Element("")]
        self.open_html = self.events = 0
        builder.open({}, "")

    def startElement(self, name: str, attrs: Any) -> None:
        tag, parent = name.rpartition(":")[2], self.elements[-1]
        # HTML inside a comment is part of its text. The tags are dropped, and a block tag becomes a
        # line break.
        if self.open_html or (tag in HTML_TAGS and _may_hold_html(parent)):
            self.open_html += 1
            self.characters("" if tag in _INLINE_TAGS else "\n")
            return
        # Database dumps write <field name="body"> in place of <body>.
        if tag in ("field", "column") and "name" in attrs:
            tag, attrs = attrs["name"], {}
        if parent.run != tag:
            self._end_run(parent)
            parent.run = tag
            # Children with the same tag form one list, even if other children come between them.
            resumed = parent.earlier_runs.get(tag) or _OpenContainer([], tag)
            self.builder.stack[-1].size -= resumed.size
            self.builder.stack.append(resumed)
        self.builder.open({}, tag)
        named = {k.rpartition(":")[2]: v for k, v in attrs.items() if not k.startswith("xmlns")}
        for key, value in named.items():
            self.builder.add(value, key, len(key) + len(value))
        self.elements.append(_Element(tag))
        self.events += 1

    def characters(self, content: str) -> None:
        if self.elements[-1].text or self.open_html or not content.isspace():
            self.elements[-1].text.append(content)
            self.builder.stack[-1].size += len(content)

    def endElement(self, name: str) -> None:
        if self.open_html:
            self.open_html -= 1
            self.characters("" if name in _INLINE_TAGS else "\n")
            return
        element = self.elements.pop()
        self._end_run(element)
        closed, text = self.builder.close(), "".join(element.text).strip()
        value: Any = _unwrap_single_children(element.tag, closed.value)
        if text or not value:
            value = value | {element.tag: text} if value else text
        run = self.builder.stack[-1]
        if (run.value or run.was_cut) and (_is_record(element.tag) or element.tag == "text"):
            # If a tag such as <comment> repeats, each element is a separate comment. One that
            # contains only text is wrapped in a dict, so that it is read as a record.
            run.value[-1:] = [_as_record(element.tag, item) for item in run.value[-1:]]
            value = _as_record(element.tag, value)
        self.builder.add(value, element.tag, len(element.tag) + closed.size)

    def endDocument(self) -> None:
        self._end_run(self.elements[0])
        self.builder.pieces.append(self.builder.close().value)

    def _end_run(self, element: _Element) -> None:
        if element.run:
            closed = element.earlier_runs[element.run] = self.builder.close()
            fields = self.builder.stack[-1].value
            # Disqus gives a comment both an attribute and a child called "id", so the attribute is
            # kept as "@id".
            if isinstance(fields.get(element.run), str):
                fields[f"@{element.run}"] = fields[element.run]
            fields[element.run] = closed.value
            self.builder.stack[-1].size += closed.size


def _may_hold_html(element: _Element) -> bool:
    return bool(element.text) or element.tag.lower().endswith(
        ("text", "body", "content", "message", "comment", "description")
    )


def _is_record(tag: str) -> bool:
    """Whether a tag names one comment (<comment>) rather than a list of them (<comments>)."""
    return is_comments_key(tag) and not tag.endswith("s")


def _as_record(tag: str, value: Any) -> Any:
    return {tag: value} if isinstance(value, str) else value


def _unwrap_single_children(tag: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Replaces each list of one child by that child, unless the child is a comment."""
    for key, items in fields.items():
        if not isinstance(items, list) or len(items) != 1:
            continue
        has_children = isinstance(items[0], dict) and not isinstance(items[0].get(key), str)
        if _is_record(key) and (has_children or (is_comments_key(tag) and tag.endswith("s"))):
            fields[key] = [_as_record(key, items[0])]
        else:
            fields[key] = items[0]
    return fields


def xml_pieces(name: str, lines: Iterable[str]) -> Iterator[Any]:
    builder, parser = _Builder(name), defusedxml.sax.make_parser()
    handler = _XmlHandler(builder)
    parser.setContentHandler(handler)
    unparsed = 0
    try:
        for index, chunk in enumerate(_chunks(lines)):
            before = handler.events
            parser.feed(_CONTROLS.sub(" ", chunk if index else chunk.lstrip()))
            unparsed = 0 if handler.events > before else unparsed + len(chunk)
            yield from builder.take_pieces(unparsed)
        parser.close()
    except xml.sax.SAXParseException as error:
        raise HatekerasError(
            f"{name} is not valid XML: {error.getMessage()} on line {error.getLineNumber():,}. "
            "Mend that line, or export it again if it is cut off."
        ) from error
    except defusedxml.DefusedXmlException as error:
        raise HatekerasError(
            f"{name} declares entities or refers to other files, which is not safe to follow. "
            "Delete its <!DOCTYPE> declaration."
        ) from error
    yield from builder.pieces
