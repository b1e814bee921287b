"""Parses XML incrementally into dicts and lists, so that it can be searched as JSON is."""

import re
import xml.sax
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import defusedxml.sax

from hatekeras.errors import HatekerasError
from hatekeras.files.tables.pieces import OpenContainer, PieceBuilder, chunks
from hatekeras.files.tables.record_parts import is_comments_key

HTML_TAGS = {
    "a", "b", "blockquote", "br", "code", "del", "div", "em", "i", "img", "li", "ol", "p",
    "pre", "s", "span", "strong", "sub", "sup", "u", "ul",
}  # fmt: skip
_INLINE_TAGS = {"a", "b", "code", "del", "em", "i", "s", "span", "strong", "sub", "sup", "u"}
# XML forbids these characters, but WordPress and Disqus export them as commenters typed them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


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
    earlier_runs: dict[str, OpenContainer] = field(default_factory=dict)


class _XmlHandler(xml.sax.ContentHandler):
    """Converts each XML element to a dict, with its attributes and children as fields.

    XML has no list type. Children with the same tag become a list if there are several, or if the
    tag is a name for comments.
    """

    def __init__(self, builder: PieceBuilder) -> None:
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
            resumed = parent.earlier_runs.get(tag) or OpenContainer([], tag)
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
    builder, parser = PieceBuilder(name), defusedxml.sax.make_parser()
    handler = _XmlHandler(builder)
    parser.setContentHandler(handler)
    unparsed = 0
    try:
        for index, chunk in enumerate(chunks(lines)):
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
