"""Turns JSON or XML records into table rows.

A *plain table* is one list of records that each have a text field, and its records become rows
unchanged. Any other file is treated as a site's export: it gets one row for each comment, at
whatever depth, with the standard columns of `Details` and `text`.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from hatekeras.errors import quoted
from hatekeras.files.tables.columns import TEXT, likeliest_text, name_key
from hatekeras.files.tables.details import GENERAL
from hatekeras.files.tables.nested import walk
from hatekeras.files.tables.record_parts import Record, join_path
from hatekeras.files.tables.table import NOTICES, NoTextsError, Row, Table, TableOptions

_SAMPLE_ROWS = 200
_SAMPLE_RECORDS = 2000
_SPLITS = ("train", "validation", "dev", "test")


def as_rows(table: Table, options: TableOptions, plain_depth: int = 0) -> Table:
    """Replaces the rows of `table`, which are raw JSON or XML records, by the comments in them.

    Args:
        plain_depth: How deeply a list of records may be nested and still be read as an ordinary
            table. It is 0 for a top-level list, 1 for a file such as `{"data": [...]}`, and -1 if
            the file is never read that way.
    """
    plain = None

    def search(rows: Iterable[Row]) -> Iterator[tuple[Row, Record | None]]:
        for row in rows:
            # Searching a row for nested comments takes longer than parsing it, so flat rows skip
            # the search once the file is known to be a top-level list of records. `plain` is that
            # list's path and depth, and is None until the first records have been sampled.
            if row.fault or (plain == ("", 0) and _is_flat(row)):
                yield row, None
            else:
                yield from ((row, record) for record in walk(row.cells, options.text_column))

    found = search(table.rows)
    sample = _sample(found)
    records = [record for _, record in sample if record]
    plain = _list_of_plain_rows(records, plain_depth, options)
    table.rows = _rows(table, itertools.chain(sample, found), plain, options)
    if table.unit == "record":
        table.rows = (row._replace(number=n) for n, row in enumerate(table.rows, start=1))
    if plain is None:
        comments = [record for record in records if record.kind == "comment"]
        paths = (join_path(record.place.path, record.text_path) for record in comments)
        table.text_column, table.is_rectangular = "text", False
        table.layout = next((record.layout.name for record in records if record.layout.name), "")
        table.form.append(f"laid out like {table.layout}'s" if table.layout else "nested")
        table.text_source = "" if table.layout else repr(min(paths, key=len, default="text"))
    if not table.is_rectangular:
        keys = (key for row in table.first_rows() for key in row.cells)
        table.columns = list(dict.fromkeys(keys)) or ["text"]
    return table


def _is_flat(row: Row) -> bool:
    return not any(isinstance(value, dict | list) for value in row.cells.values())


def _sample(found: Iterator[tuple[Row, Record | None]]) -> list[tuple[Row, Record | None]]:
    """Takes enough records from `found` to tell a flat list of records from a nested export."""
    sample, rows = [], 0
    for row, record in found:
        sample.append((row, record))
        if record is None or record.kind == "comment" or not record.place.depth:
            rows += 1
        if rows == _SAMPLE_ROWS or len(sample) == _SAMPLE_RECORDS:
            break
    return sample


def _list_of_plain_rows(
    records: list[Record], plain_depth: int, options: TableOptions
) -> tuple[str, int] | None:
    """Returns the path and depth of the one list that has all the comments, if there is one.

    Such a file is read as a plain table, with a row for each record. The result is None for a file
    that must be read as a site's nested export.
    """
    if any(record.layout is not GENERAL or record.kind == "post" for record in records):
        return None
    comments = [record for record in records if record.kind == "comment"]
    if not comments:
        return None if plain_depth < 0 or any(record.place.depth for record in records) else ("", 0)
    places = {(record.place.path, record.place.depth) for record in comments}
    path, depth = places.pop()
    is_plain = all(_has_plain_text(record, options) for record in comments)
    return (path, depth) if is_plain and not places and depth <= plain_depth else None


def _has_plain_text(record: Record, options: TableOptions) -> bool:
    """Whether the record's text is in the field that an ordinary table's reader would choose.

    That choice is made by `columns.text_column`.
    """
    if options.text_column:
        return name_key(record.text_path) in map(name_key, options.text_column)
    *outer, name = map(name_key, record.text_path.split("."))
    non_text_keys = {
        name_key(key) for key, value in record.values.items() if not isinstance(value, str)
    }
    for rank in TEXT.ranks:
        if non_text_keys & rank - {name}:
            return False
        if name in rank and not outer:
            return True
    return len(outer) == 1 and name in TEXT.names


def _rows(
    table: Table,
    found: Iterable[tuple[Row, Record | None]],
    plain: tuple[str, int] | None,
    options: TableOptions,
) -> Iterator[Row]:
    """Yields a row for each comment, and counts the posts and system messages that are skipped.

    Args:
        plain: The path and depth of the one list whose records become rows unchanged, or None if
            the file is a site's nested export.
    """
    paths: set[str] = set()
    others: list[Record] = []
    without_text: Counter[str] = Counter()
    for row, record in found:
        if record is None:
            yield row
        elif record.place[:2] == plain and (record.layout is GENERAL or record.kind != "comment"):
            yield Row(row.number, record.values)
        elif record.kind == "comment":
            paths.add(record.place.path)
            yield Row(row.number, _cells(record))
        elif record.kind == "post":
            table.passed_over["posts"] += bool(record.text.strip())
        elif record.kind == "notice":
            table.passed_over[NOTICES] += 1
        elif not record.searched:
            without_text[record.place.path] += 1
        # Until the first comment is found, the other records are kept. If the file has no comments,
        # the error message uses them to suggest a field for `--text-column`.
        if record and plain is None and not paths and len(others) < _SAMPLE_RECORDS:
            others.append(record)
    if plain is None and not paths:
        raise _no_comments(table.name, others, options)
    # Records without a text are reported as skipped only if they are in a list that also has
    # comments. Those in other lists, such as a list of users, were never comments.
    table.passed_over[NOTICES] += sum(without_text[path] for path in paths)


def _cells(record: Record) -> dict[str, Any]:
    """Returns a comment's row: its metadata and text, then its other fields except replies."""
    cells = record.details | {"text": record.text}
    is_wrapped = "." in record.text_path and record.chain[0] is not record.parts[0].chain[0]
    replies = {path.partition(".")[0] for path in record.searched}
    for key, value in record.values.items():
        if isinstance(value, dict) and (is_wrapped or key in cells or key in replies):
            cells |= _simple_values(key, value)
        elif key not in cells and key not in replies:
            cells[key] = value
    if record.place.path in _SPLITS:
        cells.setdefault("split", record.place.path)
    if record.layout.is_utf8_as_latin1:
        cells = {name: _as_utf8(value) for name, value in cells.items()}
    return cells


def _simple_values(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    """Flattens an object's scalar values, at any depth, into dotted names. Lists are left out."""
    simple, objects = {}, [(prefix, values)]
    for path, each in objects:
        for key, value in each.items():
            if isinstance(value, dict) and name_key(key) != "replies":
                objects.append((join_path(path, key), value))
            elif not isinstance(value, dict | list):
                simple[f"{path}.{key}"] = value
    return simple


def _as_utf8(value: Any) -> Any:
    """Repairs UTF-8 that was written as Latin-1, as in the exports of Facebook and Instagram."""
    if isinstance(value, str):
        with suppress(UnicodeError):
            return value.encode("latin-1").decode()
    return value


def _no_comments(name: str, records: list[Record], options: TableOptions) -> NoTextsError:
    """Builds the error for a file without comments, with a `--text-column` to try if one fits."""
    values: dict[str, list[str]] = {}
    for record in records:
        for prefix, fields, _ in record.parts:
            for key, value in fields.items():
                if isinstance(value, str):
                    values.setdefault(join_path(record.place.path, prefix + key), []).append(value)
    cause = f"{name} has no comments under a usual name."
    if options.text_column:
        cause = f"{name} has no field {quoted(options.text_column)} for --text-column."
    elif post := next((r for r in records if r.kind == "post" and r.text.strip()), None):
        return NoTextsError(
            f"{name} has posts, but no comments. To score the posts themselves, pass "
            f"--text-column {post.text_path}."
        )
    elif any(record.layout is not GENERAL or record.kind == "post" for record in records):
        return NoTextsError(f"{name} has no comments with a text. Give another file.")
    if path := likeliest_text(values):
        example = quoted([max(values[path], key=len)])
        return NoTextsError(f"{cause} If {example} is a comment, pass --text-column {path}.")
    return NoTextsError(f"{cause} None of its fields has sentences, so give another file.")
