"""Writes scored rows as a table, JSON Lines or CSV. In each, the user's text stays text."""

import csv
import json
import tempfile
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, NamedTuple, TextIO

from hatekeras.evaluation.result import Result
from hatekeras.reports.terminal import printable

_FORMULA_STARTS = ("=", "+", "-", "@")
_TABLE_TEXT_CHARACTERS = 80


class ScoredRow(NamedTuple):
    text: str
    columns: dict[str, Any]
    result: Result


class Layout(NamedTuple):
    """The model's classes, and the input's columns where they are known in advance."""

    classes: Sequence[str]
    columns: Sequence[str] | None


def _write_jsonl(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    for row in rows:
        record = _set_apart(row.columns, vars(row.result)) | vars(row.result)
        if row.result.error is None:
            del record["error"]
        line = json.dumps(record, ensure_ascii=False)
        # Readers that split on these Unicode line ends would cut the object in two.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(line + "\n")


def _write_csv(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    ours = ["label", "hate_score", *(f"score_{name}" for name in layout.classes), "error"]

    def flatten(row: ScoredRow) -> dict[str, Any]:
        scores = [(row.result.scores or {}).get(name) for name in layout.classes]
        values = [row.result.label, row.result.hate_score, *scores, row.result.error]
        return _set_apart(row.columns, ours) | dict(zip(ours, values, strict=True))

    def write(columns: Iterable[str], records: Iterable[dict[str, Any]]) -> None:
        header = [name for name in columns if name not in ours] + ours
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        writer.writerows([_cell(record.get(name)) for name in header] for record in records)

    if layout.columns is not None:
        write(layout.columns, map(flatten, rows))
        return
    # A key may first appear in the last record, so rows wait on the disk for the header.
    with tempfile.TemporaryFile("w+") as waiting:
        seen: dict[str, None] = {}
        for record in map(flatten, rows):
            seen |= dict.fromkeys(record)
            waiting.write(json.dumps(record) + "\n")
        waiting.seek(0)
        write(seen, map(json.loads, waiting))


def _write_table(rows: Iterable[ScoredRow], layout: Layout, file: TextIO) -> None:
    # Widths are fixed in advance, so that rows can be printed as they come.
    label_width = max(map(len, ["label", *layout.classes]))
    file.write(f"{'label':{label_width}}  hate_score  text\n")
    for row in rows:
        if row.result.error:
            file.write(f"{'error':{label_width}}  {'-':>10}  {printable(row.result.error)}\n")
            continue
        text = printable(row.text[:_TABLE_TEXT_CHARACTERS])
        more = "..." if len(row.text) > _TABLE_TEXT_CHARACTERS else ""
        label, hate_score = row.result.label, row.result.hate_score
        file.write(f"{label:{label_width}}  {hate_score:10.4f}  {text}{more}\n")


def _set_apart(columns: dict[str, Any], ours: Container[str]) -> dict[str, Any]:
    """Renames each input column that has the name of one of ours to `input_<name>`."""
    renamed = {}
    for name, value in columns.items():
        if name in ours:
            while name in columns:
                name = f"input_{name}"
        renamed[name] = value
    return renamed


def _cell(value: Any) -> Any:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


WRITERS: dict[str, Callable[[Iterable[ScoredRow], Layout, TextIO], None]] = {
    "table": _write_table,
    "jsonl": _write_jsonl,
    "csv": _write_csv,
}
