"""Finds a record's text by a known site's layout, by a usual field name, or by `--text-column`.

Each public function stores the text on the record, and returns whether it succeeded.
"""

import functools
import re
from collections.abc import Sequence
from typing import Any

from hatekeras.files.tables.columns import cell, name_key, text_of
from hatekeras.files.tables.details import (
    GENERAL,
    Fields,
    by_name_key,
    find_details,
    parse_path,
    values_at,
)
from hatekeras.files.tables.export_layouts import RecordLayout, export_layouts
from hatekeras.files.tables.record_parts import (
    Record,
    join_path,
    last_key,
    text_ranks,
)


@functools.cache
def _signatures() -> list[tuple[frozenset[str], RecordLayout]]:
    """Lists each set of keys that identifies a known layout, together with that layout."""
    layouts = export_layouts().records
    return [(frozenset(map(name_key, keys)), layout) for layout in layouts for keys in layout.has]


def apply_layout(record: Record) -> bool:
    """Reads the record's text by the layout of the first known site whose keys it has, if any."""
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
    """Joins the fields that a site's `layout` lists as the text, such as a title and a body.

    A field is left out if its text has already been added.
    """
    whole = ""
    for part in layout.text:
        found = (
            [text for value in values_at(fields, path) if (text := text_of(value))]
            for path in part.split(" | ")
            if parse_path(path)[0][0] in fields
        )
        for text in next(filter(None, found), ()):
            if text not in whole:
                whole = f"{whole}\n{text}" if whole else text
    return whole


def find_usual_text(record: Record) -> bool:
    """Finds the text in a field with a usual name, such as `text` or `body`.

    The least nested field wins. In a tie, a field of an object called `comment` wins, and then the
    name that `text_ranks` prefers.
    """
    ranks, found = text_ranks(), []
    for prefix, values, chain in record.parts:
        for key, value in values.items():
            rank = ranks.get(
                name_key(key), ranks.get(name_key(f"{last_key(prefix)}.{key}")) if prefix else None
            )
            if rank is not None and (text := _as_one_text(key, value)) is not None:
                # The text of an XML element with attributes is stored one level down, under the
                # element's own tag. That extra level does not count towards the depth.
                depth = len(chain) - 1 if last_key(prefix) == name_key(key) else len(chain)
                order = (depth, last_key(prefix) != "comment", rank)
                found.append((order, prefix + key, text, chain))
    if found:
        _, record.text_path, record.text, record.chain = min(found, key=lambda each: each[0])
    return bool(found)


def find_named_text(record: Record, named: Sequence[str]) -> bool:
    """Finds the text in a field whose path ends with a value of `--text-column`."""
    for name in named:
        # A number in a path, as in `reviews.0.text`, picks one item of a list.
        if re.search(r"\.\d+(\.|$)", name) and (text := text_of(cell(record.values, name))):
            record.text_path, record.text, record.chain = name, text, record.parts[0].chain
            return True
        ending = f".{name_key(name)}"
        for prefix, values, chain in record.parts:
            for key, value in values.items():
                is_named = f".{name_key(join_path(record.place.path, prefix + key))}".endswith(
                    ending
                )
                if is_named and (text := _as_one_text(key, value)) is not None:
                    record.text_path, record.text, record.chain = prefix + key, text, chain
                    return True
    # `--text-column` may name the list of comments, rather than the text field of each one.
    is_in_list = any(
        f".{name_key(record.place.path)}".endswith(f".{name_key(name)}") for name in named
    )
    return is_in_list and find_usual_text(record)


def _as_one_text(key: str, value: Any) -> str | None:
    """Returns a field's value as a text, or None if it is a count, an id or a list of comments."""
    if isinstance(value, str):
        return None if name_key(key) == "post" and value.isdecimal() else value
    if isinstance(value, list):
        return text_of(value) if _is_one_text(key, value) else None
    return text_of(value) if name_key(key) == "text" else None


def _is_one_text(key: str, items: list[Any]) -> bool:
    """Whether a list contains the tokens or formatted runs of one text, rather than comments."""
    if name_key(key) == "text" or name_key(key).endswith("tokens"):
        return True
    objects = [by_name_key(item) for item in items[:1] if isinstance(item, dict)]
    if not items or name_key(key) in export_layouts().lists_of_texts:
        return False
    has_details = any(value is not None for value in find_details(objects, GENERAL).values())
    return not objects or ("type" in objects[0] and not has_details)
