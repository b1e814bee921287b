"""Finds the comments in nested JSON or XML.

A *record* is a whole document, a line of JSON Lines or an item of a list. Objects nested in a
record are *parts* of it, while the items of its lists are records of their own. A record with a
text is a comment, unless it is a post or a service's notice.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from hatekeras.files.tables.columns import name_key
from hatekeras.files.tables.details import GENERAL, first_value
from hatekeras.files.tables.export_layouts import export_layouts
from hatekeras.files.tables.record_parts import (
    PartialRecord,
    Place,
    Record,
    find_parts_and_lists,
    is_comments_key,
    join_path,
    last_key,
)
from hatekeras.files.tables.record_texts import apply_layout, find_named_text, find_usual_text

_ANY_LIST = {"data", "items", "results", "records", "list"}
_LISTS_UNDER_A_POST = {"comment", "comments", "posts", "messages"}


def walk(document: Any, named: Sequence[str]) -> Iterator[Record]:
    """Yields a document's records in file order. `named` has the values of `--text-column`."""
    # The walk uses an explicit stack, because replies can nest beyond Python's recursion limit.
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
            if not isinstance(value, PartialRecord):
                yield record


def _read_record(values: dict[str, Any], place: Place, named: Sequence[str]) -> Record:
    """Finds a record's text, and decides whether it is a comment, a post, a notice or none."""
    record = Record(values, place)
    find_parts_and_lists(record, named)
    # Try the layouts of known sites, unless `--text-column` names a field. The name "text" is an
    # exception, because that is what this reader calls the text column of every known site.
    if (not named or "text" in named) and apply_layout(record):
        return record
    if not (find_named_text(record, named) if named else find_usual_text(record)):
        # A record with no text of its own, but with an empty list such as `comments`, is a post
        # that nobody commented on.
        if any(
            not items and last_key(path) in _LISTS_UNDER_A_POST
            for path, items in record.lists.items()
        ):
            record.kind = "post"
        return record
    if not named and _is_post(record):
        record.kind = "post"
    elif named or not _is_envelope(record):
        is_part = place.needs_author and record.details["author"] is None
        record.kind = "other" if is_part else "comment"
    return record


def _is_post(record: Record) -> bool:
    """Whether the record is a post: it has a title, and a list of comments inside or beside it."""
    fields = record.chain[0]
    if not fields.get("title") or "label" in fields:
        return False
    has_comments = not _LISTS_UNDER_A_POST.isdisjoint(map(last_key, record.lists))
    return has_comments or record.place.is_beside_comments


def _is_envelope(record: Record) -> bool:
    """Whether the record is an API response whose "text" is a status, as in `"message": "ok"`."""
    if last_key(record.text_path) not in ("message", "msg") or record.place.depth:
        return False
    has_records = any(isinstance(i, dict) for items in record.lists.values() for i in items[:1])
    is_answered = any(name_key(path).startswith("repl") for path in record.lists)
    return has_records and not is_answered and record.details["author"] is None


def _lists_to_search(record: Record) -> Iterator[tuple[str, Place]]:
    """Yields the path of each list that may contain comments, and the position of its items."""
    place, is_comment = record.place, record.kind == "comment"
    names = set(map(last_key, record.lists))
    for path, items in record.lists.items():
        if not any(isinstance(item, dict | list) for item in items):
            continue
        is_own_content = (
            path == record.text_path or last_key(path) in export_layouts().passed_over_in_comments
        )
        if is_comment and is_own_content:
            continue
        # If a comment's text is at `comment.text`, its list `comment.tags` must not be taken for
        # replies just because the path contains "comment". So keys that lead to the comment's own
        # text are ignored.
        keys = set(path.split(".")) - set(record.text_path.split(".")[:-1] if is_comment else ())
        is_of_comments = any(map(is_comments_key, keys)) or last_key(path) in _ANY_LIST
        if record.layout is not GENERAL and not is_of_comments:
            continue
        container = next(
            part for part in reversed(record.parts) if f"{path}.".startswith(part.prefix)
        )
        if is_comment:
            parent, thread = record.details["id"], record.details["thread"]
        elif last_key(path) == "replies" and is_comments_key(last_key(place.path)) and place.thread:
            # A deleted comment has no text, but it is still the parent of its replies.
            parent, thread = first_value(container.chain, ("id",)), place.thread
        else:
            title = first_value(container.chain, ("title", "name", "id"))
            parent, thread = place.parent, place.thread if title is None else title
        needs_author = place.needs_author or (is_comment and not is_of_comments)
        is_beside = "comments" in names and last_key(path) != "comments"
        inner = join_path(place.path, path)
        yield path, Place(inner, place.depth + 1, parent, thread, needs_author, is_beside)
