"""Takes a record of nested JSON or XML apart, into its own objects and its lists of records."""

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
    """The first fields of a record that is too large to hold. The whole record comes later."""


class Place(NamedTuple):
    """Where a record stands.

    Attributes:
        path: The keys above it, joined by dots.
        depth: How many records are around it.
        parent: The id of the comment around it.
        needs_author: Whether it is inside a comment, under a key that does not speak of replies.
        is_beside_comments: Whether its list, such as `posts`, stands beside one of `comments`.
    """

    path: str = ""
    depth: int = 0
    parent: Any = None
    thread: Any = None
    needs_author: bool = False
    is_beside_comments: bool = False


class Part(NamedTuple):
    """An object of a record. `chain` has its fields, and then those of the objects around it."""

    prefix: str
    values: dict[str, Any]
    chain: tuple[Fields, ...]


@dataclass
class Record:
    """A record, and what the rule made of it.

    Attributes:
        lists: The records inside it, by the path of their list.
        text_path: Where its text is, from the record down.
        chain: The `chain` of the part that has the text.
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
        found = find_details(self.chain, self.layout)
        inherited = {"parent": self.place.parent, "thread": self.place.thread}
        return found | {name: value for name, value in inherited.items() if found[name] is None}


@functools.lru_cache(4096)
def is_comments_key(key: str) -> bool:
    name = name_key(key)
    return bool(export_layouts().comment_lists.search(name)) and not name.endswith("tokens")


def join_path(*paths: str) -> str:
    return ".".join(filter(None, paths))[-_LONGEST_PATH:]


def last_key(path: str) -> str:
    return name_key(path.rstrip(".").rpartition(".")[2])


def find_parts_and_lists(record: Record, named: Sequence[str]) -> None:
    """Fills in the record's objects, outermost first, and its lists."""
    passed_over = export_layouts().passed_over
    if named:
        passed_over -= {name_key(key) for name in named for key in name.split(".")}
    record.parts.append(Part("", record.values, (by_name_key(record.values),)))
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
    """Whether an object such as `reply` has a text, beside that of the object around it."""
    return bool(_ONE_REPLY.search(name_key(key))) and all(
        any(
            isinstance(value, str) and name_key(name) in text_ranks()
            for name, value in each.items()
        )
        for each in (inner, outer)
    )


def _records_by_id(inner: dict[str, Any], size: int) -> dict[str, dict[str, Any]]:
    """Returns the objects that stand under their ids as they would in a list."""
    objects = {key: value for key, value in inner.items() if isinstance(value, dict) and value}
    if len(objects) > 1:
        shapes = {frozenset(value) for value in objects.values()}
        texts = Counter(key for v in objects.values() for key in v if name_key(key) in text_ranks())
        if (len(shapes) == 1 and len(objects) == size) or len(objects) in texts.values():
            return objects
    return {key: value for key, value in objects.items() if _ID_AS_KEY.search(key)}


def _items(key: str, items: list[Any]) -> list[Any]:
    """Makes a record of each string in a list such as `comments`, unless they are only ids."""
    if name_key(key) not in export_layouts().lists_of_texts:
        return items
    if all(isinstance(item, str) and _ID.fullmatch(item) for item in items):
        return items
    return [{"text": item} if isinstance(item, str) else item for item in items]


@functools.cache
def text_ranks() -> dict[str, int]:
    return {name_key(path): rank for rank, path in enumerate(export_layouts().fields["text"])}
