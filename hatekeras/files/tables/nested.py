"""The general rule that finds the comments in nested JSON or XML.

A *record* is a document, a line of JSON Lines or an item of a list. The objects inside it are
part of it, and the items of its lists are further records. A record with a text is a comment.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from hatekeras.files.tables.columns import cell, fold, text_of
from hatekeras.files.tables.details import (
    GENERAL,
    Fields,
    find_details,
    first_value,
    folded,
    steps,
    values_at,
)
from hatekeras.files.tables.export_layouts import RecordLayout, export_layouts

_LONGEST_PATH = 300
_DEEPEST_OBJECT = 12
_ID_AS_KEY = re.compile(r"\d|^[-/]")
_ID = re.compile(r"[\w-]*\d[\w-]*")
_ONE_REPLY = re.compile(r"(reply|answer|response|^comment)$")
_ANY_LIST = {"data", "items", "results", "records", "list"}
_LISTS_UNDER_A_POST = {"comment", "comments", "posts", "messages"}


class Unfinished(dict[str, Any]):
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


def walk(document: Any, named: Sequence[str]) -> Iterator[Record]:
    """Yields a document's records in the order written. `named` is `--text-column`."""
    # A stack of our own, since replies may be nested deeper than Python's calls can be.
    pending = [(document, Place())]
    while pending:
        value, place = pending.pop()
        if isinstance(value, list):
            pending += ((item, place) for item in reversed(value))
        elif isinstance(value, dict):
            record = _read_record(value, place, named)
            searched = dict(_lists_to_search(record))
            record.searched = tuple(searched)
            pending += ((record.lists[path], searched[path]) for path in reversed(searched))
            if not isinstance(value, Unfinished):
                yield record


@functools.lru_cache(4096)
def holds_comments(key: str) -> bool:
    name = fold(key)
    return bool(export_layouts().comment_lists.search(name)) and not name.endswith("tokens")


def join_path(*paths: str) -> str:
    return ".".join(filter(None, paths))[-_LONGEST_PATH:]


def _read_record(values: dict[str, Any], place: Place, named: Sequence[str]) -> Record:
    record = Record(values, place)
    _take_apart(record, named)
    # An export's own column of texts is called "text", so that name leaves its layout in force.
    if (not named or "text" in named) and _apply_layout(record):
        return record
    if not (_find_named_text(record, named) if named else _find_usual_text(record)):
        if any(
            not items and _last(path) in _LISTS_UNDER_A_POST for path, items in record.lists.items()
        ):
            record.kind = "post"
        return record
    if not named and _is_post(record):
        record.kind = "post"
    elif named or not _is_envelope(record):
        is_part = place.needs_author and not _is_signed(record)
        record.kind = "other" if is_part else "comment"
    return record


def _take_apart(record: Record, named: Sequence[str]) -> None:
    """Fills in the record's objects, outermost first, and its lists."""
    passed_over = export_layouts().passed_over
    if named:
        passed_over -= {fold(key) for name in named for key in name.split(".")}
    record.parts.append(Part("", record.values, (folded(record.values),)))
    for prefix, values, chain in record.parts:
        inner = {
            key: value
            for key, value in values.items()
            if isinstance(value, dict | list) and fold(key) not in passed_over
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
                record.parts.append(Part(f"{prefix}{key}.", value, (folded(value), *chain)))


def _is_only_reply(key: str, inner: dict[str, Any], outer: dict[str, Any]) -> bool:
    """Whether an object such as `reply` has a text, beside that of the object around it."""
    return bool(_ONE_REPLY.search(fold(key))) and all(
        any(isinstance(value, str) and fold(name) in _text_ranks() for name, value in each.items())
        for each in (inner, outer)
    )


def _records_by_id(inner: dict[str, Any], size: int) -> dict[str, dict[str, Any]]:
    """Returns the objects that stand under their ids as they would in a list."""
    objects = {key: value for key, value in inner.items() if isinstance(value, dict) and value}
    if len(objects) > 1:
        shapes = {frozenset(value) for value in objects.values()}
        texts = Counter(key for v in objects.values() for key in v if fold(key) in _text_ranks())
        if (len(shapes) == 1 and len(objects) == size) or len(objects) in texts.values():
            return objects
    return {key: value for key, value in objects.items() if _ID_AS_KEY.search(key)}


def _items(key: str, items: list[Any]) -> list[Any]:
    """Makes a record of each string in a list such as `comments`, unless they are only ids."""
    if fold(key) not in export_layouts().lists_of_texts:
        return items
    if all(isinstance(item, str) and _ID.fullmatch(item) for item in items):
        return items
    return [{"text": item} if isinstance(item, str) else item for item in items]


@functools.cache
def _text_ranks() -> dict[str, int]:
    return {fold(path): rank for rank, path in enumerate(export_layouts().fields["text"])}


@functools.cache
def _signatures() -> list[tuple[frozenset[str], RecordLayout]]:
    layouts = export_layouts().records
    return [(frozenset(map(fold, keys)), layout) for layout in layouts for keys in layout.has]


def _apply_layout(record: Record) -> bool:
    """Reads the record by the first known layout that fits it, if any does."""
    for prefix, _, chain in record.parts:
        for keys, layout in _signatures():
            if not chain[0].keys() >= keys:
                continue
            if layout.at and not join_path(record.place.path, prefix[:-1]).endswith(layout.at):
                continue
            record.layout, record.chain = layout, chain
            record.text = _joined_text(chain[0], layout)
            record.text_path = prefix + layout.text[0].split(" | ")[0]
            if layout.is_post:
                record.kind = "post"
            elif any(chain[0].get(key) in values for key, values in layout.unless.items()):
                record.kind = "notice"
            else:
                record.kind = "comment" if record.text.strip() else "notice"
            return True
    return False


def _joined_text(fields: Fields, layout: RecordLayout) -> str:
    whole = ""
    for part in layout.text:
        found = (
            [text for value in values_at(fields, path) if (text := text_of(value))]
            for path in part.split(" | ")
            if steps(path)[0][0] in fields
        )
        for text in next(filter(None, found), ()):
            if text not in whole:
                whole = f"{whole}\n{text}" if whole else text
    return whole


def _find_usual_text(record: Record) -> bool:
    """Takes the outermost text with the best name, or that of an object called `comment`."""
    ranks, found = _text_ranks(), []
    for prefix, values, chain in record.parts:
        for key, value in values.items():
            rank = ranks.get(
                fold(key), ranks.get(fold(f"{_last(prefix)}.{key}")) if prefix else None
            )
            if rank is not None and (text := _as_one_text(key, value)) is not None:
                # An XML element with attributes has its text one level down, under its own name.
                depth = len(chain) - (_last(prefix) == fold(key))
                order = (depth, _last(prefix) != "comment", rank)
                found.append((order, prefix + key, text, chain))
    if found:
        _, record.text_path, record.text, record.chain = min(found, key=lambda each: each[0])
    return bool(found)


def _find_named_text(record: Record, named: Sequence[str]) -> bool:
    for name in named:
        # A number in a path, as in `reviews.0.text`, picks one item of a list.
        if re.search(r"\.\d+(\.|$)", name) and (text := text_of(cell(record.values, name))):
            record.text_path, record.text, record.chain = name, text, record.parts[0].chain
            return True
        ending = f".{fold(name)}"
        for prefix, values, chain in record.parts:
            for key, value in values.items():
                is_named = f".{fold(join_path(record.place.path, prefix + key))}".endswith(ending)
                if is_named and (text := _as_one_text(key, value)) is not None:
                    record.text_path, record.text, record.chain = prefix + key, text, chain
                    return True
    # The name may be that of the list of comments.
    is_in_list = any(f".{fold(record.place.path)}".endswith(f".{fold(name)}") for name in named)
    return is_in_list and _find_usual_text(record)


def _as_one_text(key: str, value: Any) -> str | None:
    """Returns None for a count, an id, or a list of comments, which are not one text."""
    if isinstance(value, str):
        return None if fold(key) == "post" and value.isdecimal() else value
    if isinstance(value, list):
        return text_of(value) if _are_parts(key, value) else None
    return text_of(value) if fold(key) == "text" else None


def _are_parts(key: str, items: list[Any]) -> bool:
    """Whether a list has one text's words or its formatted runs, as opposed to several comments."""
    if fold(key) == "text" or fold(key).endswith("tokens"):
        return True
    objects = [folded(item) for item in items[:1] if isinstance(item, dict)]
    if not items or fold(key) in export_layouts().lists_of_texts:
        return False
    is_signed = any(value is not None for value in find_details(objects, GENERAL).values())
    return not objects or ("type" in objects[0] and not is_signed)


def _is_post(record: Record) -> bool:
    """Whether the record has a title, and comments under or beside it."""
    fields = record.chain[0]
    if not fields.get("title") or "label" in fields:
        return False
    has_comments = not _LISTS_UNDER_A_POST.isdisjoint(map(_last, record.lists))
    return has_comments or record.place.is_beside_comments


def _is_envelope(record: Record) -> bool:
    """Whether the text is only an API's status, such as `"message": "success"`."""
    if _last(record.text_path) not in ("message", "msg") or record.place.depth:
        return False
    has_records = any(isinstance(i, dict) for items in record.lists.values() for i in items[:1])
    is_answered = any(fold(path).startswith("repl") for path in record.lists)
    return has_records and not is_answered and record.details["author"] is None


def _is_signed(record: Record) -> bool:
    details = record.details
    return details["author"] is not None and (details["id"], details["time"]) != (None, None)


def _lists_to_search(record: Record) -> Iterator[tuple[str, Place]]:
    place, is_comment = record.place, record.kind == "comment"
    names = set(map(_last, record.lists))
    for path, items in record.lists.items():
        if not any(isinstance(item, dict | list) for item in items):
            continue
        is_own = path == record.text_path or _last(path) in export_layouts().passed_over_in_comments
        if is_comment and is_own:
            continue
        # The keys that lead to a comment's own text say nothing of the lists beside that text.
        keys = set(path.split(".")) - set(record.text_path.split(".")[:-1] if is_comment else ())
        is_of_comments = any(map(holds_comments, keys)) or _last(path) in _ANY_LIST
        if record.layout is not GENERAL and not is_of_comments:
            continue
        owner = next(part for part in reversed(record.parts) if f"{path}.".startswith(part.prefix))
        title = None if is_comment else first_value(owner.chain, ("title", "name", "id"))
        yield (
            path,
            Place(
                join_path(place.path, path),
                place.depth + 1,
                record.details["id"] if is_comment else place.parent,
                record.details["thread"]
                if is_comment
                else place.thread
                if title is None
                else title,
                place.needs_author or (is_comment and not is_of_comments),
                "comments" in names and _last(path) != "comments",
            ),
        )


def _last(path: str) -> str:
    return fold(path.rstrip(".").rpartition(".")[2])
