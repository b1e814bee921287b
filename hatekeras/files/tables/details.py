"""Finds a comment's metadata (id, author, time, parent, thread) among a record's fields."""

import datetime
import email.utils
import functools
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hatekeras.files.tables.columns import name_key
from hatekeras.files.tables.export_layouts import RecordLayout, export_layouts
from hatekeras.files.tables.table import is_blank

# `Fields` is a JSON object whose keys are normalised by `name_key`, so that "Created At" and
# "created_at" are the same key.
Fields = dict[str, Any]
# A `RecordLayout` says where one site's export keeps each field. This empty one is for records from
# an unrecognised site, whose fields are found by their usual names.
GENERAL = RecordLayout()
# One step of a dotted path is `key`, or `key[field=value]` to filter a list.
_STEP = re.compile(r"([^.\[]+)(?:\[(\w+)=(\w+)\])?")
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|(?P<milliseconds>\d{12,13})")


class Details(NamedTuple):
    """A comment's metadata. A field is None if the file does not give it.

    Attributes:
        time: The time in ISO 8601 if the file has a Unix time or an e-mail style date, and
            otherwise as the file writes it.
        parent: The id of the comment that this one answers.
        thread: The title or id of the post, video or chat. An id may be unique only within it.
    """

    id: str | None
    author: str | None
    time: str | None
    parent: str | None
    thread: str | None


def details_of_row(cells: dict[str, Any]) -> Details:
    """Returns a row's metadata.

    A row that exports.py made from nested JSON or XML already has a column for each field of
    `Details`. In any other row, the fields are looked up by their usual names.
    """
    is_export = all(name in cells for name in Details._fields)
    found = cells if is_export else find_details([by_name_key(cells)], GENERAL)
    values = (found[name] for name in Details._fields)
    return Details(*map(_as_string, values))


def _as_string(value: Any) -> str | None:
    # pandas turns an integer column with a missing value into floats, so the id 12 becomes 12.0.
    is_whole = isinstance(value, float) and value.is_integer()
    return None if is_blank(value) else str(int(value) if is_whole else value)


def find_details(objects: Sequence[Fields], layout: RecordLayout) -> dict[str, Any]:
    """Returns each field of `Details` from the first of `objects` that has it.

    Args:
        objects: The object that contains the text, followed by the objects that enclose it.
    """
    usual = export_layouts().fields
    found = {
        name: first_value(objects, getattr(layout, name) or usual[name], name == "author")
        for name in Details._fields
    }
    if layout.parent_id:
        match = layout.parent_id.fullmatch(str(found["parent"]))
        found["parent"] = match[1] if match else None
    # In Slack's exports, the first message of a thread names itself as its parent, but it has none.
    if found["parent"] == found["id"]:
        found["parent"] = None
    return found | {"time": _iso_time(found["time"])}


def first_value(objects: Sequence[Fields], paths: Iterable[str], is_author: bool = False) -> Any:
    """Returns the first non-blank string or number at any of the dotted `paths`.

    If a path leads to an object, such as an author's profile, the object's name or id is returned.
    """
    for fields in objects:
        for path in paths:
            if parse_path(path)[0][0] not in fields:
                continue
            for value in values_at(fields, path):
                if isinstance(value, list) and value:
                    value = value[0]
                if isinstance(value, dict):
                    names = export_layouts().names_of_objects["author" if is_author else "other"]
                    value = next(
                        filter(None, map(by_name_key(value).get, map(name_key, names))), None
                    )
                if type(value) in (str, int, float) and not is_blank(value):
                    return value
    return None


def values_at(fields: Fields, path: str) -> list[Any]:
    """Returns every value that a dotted path reaches, through objects and lists."""
    objects, values = [fields], list[Any]()
    for index, (key, filter_key, filter_value) in enumerate(parse_path(path)):
        if index:
            items = (item for each in values for item in (each if type(each) is list else [each]))
            objects = [by_name_key(item) for item in items if isinstance(item, dict)]
        values = [each[key] for each in objects if key in each]
        if filter_key:
            items = (item for each in values if isinstance(each, list) for item in each)
            values = [i for i in items if isinstance(i, dict) and i.get(filter_key) == filter_value]
    return values


@functools.cache
def parse_path(path: str) -> list[tuple[str, str, str]]:
    """Splits a dotted path into `(key, filter_key, filter_value)` steps.

    The step `links[rel=self]` keeps the items of `links` whose `rel` is `self`. A step without
    brackets has an empty filter.
    """
    return [
        (name_key(key), filter_key, filter_value)
        for key, filter_key, filter_value in _STEP.findall(path)
    ]


def by_name_key(record: dict[str, Any]) -> Fields:
    return dict(zip(map(name_key, record), record.values(), strict=True))


def _iso_time(value: Any) -> Any:
    if unix := _UNIX_TIME.fullmatch(str(value)):
        seconds = float(value) / (1000 if unix["milliseconds"] else 1)
        return datetime.datetime.fromtimestamp(int(seconds), datetime.UTC).isoformat()
    if isinstance(value, str) and re.search(r"^[A-Z][a-z]{2}\b.* ([+-]\d{4}|GMT)\b", value):
        # This parser also accepts the dates of X (Twitter), which have the year after the zone.
        with suppress(ValueError):
            return email.utils.parsedate_to_datetime(value).isoformat()
    return value
