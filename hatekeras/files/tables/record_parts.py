"""Splits a JSON or XML record into its nested objects and its lists of further records.

A *record* is a whole document, a line of JSON Lines or an item of a list. Its *parts* are its
top-level object and the objects nested in that.
"""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from hatekeras.files.tables.columns import name_key
from hatekeras.files.tables.details import (
    GENERAL,
    Fields,
    by_name_key,
    find_details,
)
from hatekeras.files.tables.export_layouts import RecordLayout, export_layouts

_LONGEST_PATH = 300
_DEEPEST_OBJECT = 12
_ID_AS_KEY = re.compile(r"\d|^[-/]")
_ID = re.compile(r"[\w-]*\d[\w-]*")
_ONE_REPLY = re.compile(r"(reply|answer|response|^comment)$")


class PartialRecord(dict[str, Any]):
    """The scalar fields read so far of a record that is too large to keep in memory.

    A large document is parsed in pieces, and each piece is wrapped in these fields so that its
    comments still have their context, such as a thread's title. The complete record comes later.
    """


class Place(NamedTuple):
    """A record's position in its document.

    Attributes:
        path: The keys that lead to the record, joined by dots.
        depth: The number of records that enclose it.
        parent: The id of the comment that encloses it.
        needs_author: Whether it counts as a comment only if it has an author. That is so inside a
            comment, under a key that does not suggest replies, such as `links`.
        is_beside_comments: Whether its list, such as `posts`, has a sibling list called `comments`.
    """

    path: str = ""
    depth: int = 0
    parent: Any = None
    thread: Any = None
    needs_author: bool = False
    is_beside_comments: bool = False


class Part(NamedTuple):
    """A record's top-level object, or an object nested in it.

    Attributes:
        prefix: The path from the record to this object with a final dot, or "" at the top level.
        chain: This object's fields, followed by those of each object that encloses it.
    """

    prefix: str
    values: dict[str, Any]
    chain: tuple[Fields, ...]


@dataclass
class Record:
    """A record, and what `nested.walk` has found out about it.

    Attributes:
        lists: The record's lists of further records, by their dotted paths.
        text_path: The dotted path from the record to its text.
        chain: The `Part.chain` of the object that contains the text.
        searched: The paths of the lists that may contain more comments.
    """

    values: dict[str, Any]
    place: Place
    parts: list[Part] = field(default_factory=list)
    lists: dict[str, list[Any]] = field(default_factory=dict)
    kind: Literal["comment", "post", "notice", "other"] = "other"
    layout: RecordLayout = GENERAL
    text: str = ""
    text_path: str = ""
    chain: tuple[Fields, ...] = ()
    searched: tuple[str, ...] = ()

    @functools.cached_property
    def details(self) -> dict[str, Any]:
        """The record's metadata. A missing parent or thread comes from the enclosing record."""
        found = find_details(self.chain, self.layout)
        inherited = {"parent": self.place.parent, "thread": self.place.thread}
        return found | {name: value for name, value in inherited.items() if found[name] is None}


@functools.lru_cache(4096)
def is_comments_key(key: str) -> bool:
    """Whether a key's name, such as `comments` or `replies`, says that it contains comments."""
    name = name_key(key)
    return bool(export_layouts().comment_lists.search(name)) and not name.endswith("tokens")


def join_path(*paths: str) -> str:
    return ".".join(filter(None, paths))[-_LONGEST_PATH:]


def last_key(path: str) -> str:
    return name_key(path.rstrip(".").rpartition(".")[2])


def find_parts_and_lists(record: Record, named: Sequence[str]) -> None:
    """Collects a record's nested objects in `record.parts`, and its lists in `record.lists`.

    The objects are ordered outermost first.
    """
    passed_over = export_layouts().passed_over
    if named:
        passed_over -= {name_key(key) for name in named for key in name.split(".")}
    record.parts.append(Part("", record.values, (by_name_key(record.values),)))
    # The loop appends to the list that it iterates over, which makes it a breadth-first search.
    for prefix, values, chain in record.parts:
        inner = {
            key: value
            for key, value in values.items()
            if isinstance(value, dict | list) and name_key(key) not in passed_over
        }
        by_id = _records_by_id(inner, len(values)) if inner else {}
        if by_id:
            record.lists[prefix[:-1]] = [type(v)({"key": k} | v) for k, v in by_id.items()]
        for key, value in inner.items():
            if isinstance(value, list):
                record.lists[prefix + key] = _items(key, value)
            elif key in by_id:
                continue
            elif len(chain) == _DEEPEST_OBJECT or _is_only_reply(key, value, values):
                record.lists[prefix + key] = [value]
            else:
                record.parts.append(Part(f"{prefix}{key}.", value, (by_name_key(value), *chain)))


def _is_only_reply(key: str, inner: dict[str, Any], outer: dict[str, Any]) -> bool:
    """Whether `inner` is a single reply: its key says so, and both it and `outer` have a text."""
    return bool(_ONE_REPLY.search(name_key(key))) and all(
        any(
            isinstance(value, str) and name_key(name) in text_ranks()
            for name, value in each.items()
        )
        for each in (inner, outer)
    )


def _records_by_id(inner: dict[str, Any], size: int) -> dict[str, dict[str, Any]]:
    """Returns the objects that are records keyed by id, as in `{"c1": {...}, "c2": {...}}`.

    Objects are such records if they all have the same keys or the same text field, or if their own
    key looks like an id. `size` is the number of fields in the enclosing object.
    """
    objects = {key: value for key, value in inner.items() if isinstance(value, dict) and value}
    if len(objects) > 1:
        shapes = {frozenset(value) for value in objects.values()}
        texts = Counter(key for v in objects.values() for key in v if name_key(key) in text_ranks())
        if (len(shapes) == 1 and len(objects) == size) or len(objects) in texts.values():
            return objects
    return {key: value for key, value in objects.items() if _ID_AS_KEY.search(key)}


def _items(key: str, items: list[Any]) -> list[Any]:
    """Wraps each string of a list such as `comments` in a record, unless all of them are ids."""
    if name_key(key) not in export_layouts().lists_of_texts:
        return items
    if all(isinstance(item, str) and _ID.fullmatch(item) for item in items):
        return items
    return [{"text": item} if isinstance(item, str) else item for item in items]


@functools.cache
def text_ranks() -> dict[str, int]:
    """Maps each usual name of a text field to its rank. The lowest rank is preferred."""
    return {name_key(path): rank for rank, path in enumerate(export_layouts().fields["text"])}
