"""Finds a comment's id, author, time, parent and thread among a record's fields."""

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

# An object's values, by their folded keys.
Fields = dict[str, Any]
GENERAL = RecordLayout()
_STEP = re.compile(r"([^.\[]+)(?:\[(\w+)=(\w+)\])?")
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|(?P<milliseconds>\d{12,13})")


class Details(NamedTuple):
    """What a file says about a comment besides its text. None is what it does not say.

    Attributes:
        time: In ISO 8601 if the file has a Unix time or a date as in e-mail, and else as written.
        parent: The id of the comment that this one answers.
        thread: The title or id of the post, video or chat. An id may be unique only within it.
    """

    id: str | None
    author: str | None
    time: str | None
    parent: str | None
    thread: str | None


def details_of_row(cells: dict[str, Any]) -> Details:
    """Reads any row. An export's rows already have these columns, and others go by usual names."""
    is_export = all(name in cells for name in Details._fields)
    found = cells if is_export else find_details([by_name_key(cells)], GENERAL)
    values = (found[name] for name in Details._fields)
    return Details(*map(_as_string, values))


def _as_string(value: Any) -> str | None:
    # pandas writes the ids of a column with a gap as 12.0.
    is_whole = isinstance(value, float) and value.is_integer()
    return None if is_blank(value) else str(int(value) if is_whole else value)


def find_details(objects: Sequence[Fields], layout: RecordLayout) -> dict[str, Any]:
    """Looks for each detail in the object that has the text, and then in those around it."""
    usual = export_layouts().fields
    found = {
        name: first_value(objects, getattr(layout, name) or usual[name], name == "author")
        for name in Details._fields
    }
    if layout.parent_id:
        match = layout.parent_id.fullmatch(str(found["parent"]))
        found["parent"] = match and match[1]
    # Slack makes the first message of a thread its own parent.
    if found["parent"] == found["id"]:
        found["parent"] = None
    return found | {"time": _iso_time(found["time"])}


def first_value(objects: Sequence[Fields], paths: Iterable[str], is_author: bool = False) -> Any:
    """Returns the first string or number under one of the paths."""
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
    """Splits a path into its folded keys, each with the key and value that its items must have."""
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
        # X puts the year after the time zone.
        with suppress(ValueError):
            return email.utils.parsedate_to_datetime(value).isoformat()
    return value
