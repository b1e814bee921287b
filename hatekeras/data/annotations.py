"""Reads raters' labels from the exports of labelling tools, and from one-row-per-rater tables."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from hatekeras.data.labels import class_name
from hatekeras.files.tables.columns import CollectedValues, cell, name_key
from hatekeras.files.tables.table import Row, Table, is_blank

_RATER_COLUMNS = {
    f"{who}{what}"
    for who in ("annotator", "rater", "worker", "labeler", "labeller", "coder")
    for what in ("", "id", "name")
}
# `Layout.name` has this value for the file of moderators' feedback that `hatekeras serve` writes.
FEEDBACK = "the server"
_FEEDBACK_COLUMNS = {"format_version", "text", "label", "attribute", "value", "time"}
_LABEL_STUDIO_COLUMNS = {
    "id",
    "annotationid",
    "annotator",
    "createdat",
    "updatedat",
    "leadtime",
    "agreement",
}


class Layout(NamedTuple):
    """The tool or dataset whose format a file has, and the columns with that format's labels."""

    name: str = ""
    label_columns: tuple[str, ...] = ()
    attribute_columns: tuple[str, ...] = ()


def unpack_export(table: Table, rows: list[Row], text_column: str) -> Layout:
    """Recognises the export of a labelling tool, and says which columns have its labels.

    Nested answers are flattened in place: `table` and `rows` get a column for each question that
    the raters answered.
    """
    present = set(table.columns)
    if present >= {"data", "annotations"}:
        return Layout("Label Studio", _add_answers(table, rows, map(_label_studio, rows)))
    if {"annotationid", "leadtime"} <= set(map(name_key, present)):
        others = [c for c in table.columns if name_key(c) not in _LABEL_STUDIO_COLUMNS]
        return Layout("Label Studio", tuple(name for name in others if name != text_column))
    answers = {str(row.cells.get("answer")) for row in rows} - {"None"}
    if answers and answers <= {"accept", "reject", "ignore"} and {"label", "accept"} & present:
        found = [_prodigy(row) for row in rows]
        return Layout("Prodigy", _add_answers(table, rows, iter(found), replaced="label"))
    if present >= _FEEDBACK_COLUMNS:
        return Layout(FEEDBACK, ("label",), _latest_feedback(table, rows))
    if present >= {"post_tokens", "annotators"}:
        return Layout("HateXplain", ("annotators.label",))
    return Layout()


def _add_answers(
    table: Table, rows: list[Row], answers: Iterator[dict[str, Any]], replaced: str = ""
) -> tuple[str, ...]:
    """Adds each row's `answers` to its cells, and returns the names of the new columns.

    Args:
        replaced: A column that the answers replace. It is removed, as is each row's `accept` cell.
    """
    questions: dict[str, None] = {}
    for row, answered in zip(rows, answers, strict=True):
        if replaced:
            row.cells.pop(replaced, None)
            row.cells.pop("accept", None)
        row.cells.update(answered)
        questions |= dict.fromkeys(answered)
    kept = (name for name in table.columns if name != replaced)
    table.columns = list(dict.fromkeys([*kept, *questions]))
    return tuple(questions)


def _label_studio(row: Row) -> dict[str, Any]:
    """Returns every rater's choices for each question of a Label Studio task.

    If any annotation is marked as ground truth, the others are ignored.
    """
    annotations = [a for a in _records(row.cells.get("annotations")) if not a.get("was_cancelled")]
    answers: dict[str, dict[str, Any]] = defaultdict(dict)
    for index, annotation in enumerate(
        [a for a in annotations if a.get("ground_truth")] or annotations
    ):
        rater = repr(annotation.get("completed_by") or [index])
        for result in _records(annotation.get("result")):
            if (choices := cell(result, "value.choices")) is not None:
                answers[str(result.get("from_name"))][rater] = choices
    return {question: CollectedValues(votes.values()) for question, votes in answers.items()}


def _prodigy(row: Row) -> dict[str, Any]:
    """Returns the answer in a Prodigy row, keyed by its question.

    A multiple-choice task lists the chosen options in `accept`. A binary task asks whether its
    `label` applies, and the rater accepts (1) or rejects (0) it.
    """
    answer = row.cells.get("answer")
    if "accept" in row.cells:
        return {"accept": row.cells["accept"] if answer == "accept" else None}
    question = class_name(row.cells.get("label"))
    return {question: {"accept": 1, "reject": 0}.get(str(answer))} if question else {}


def _latest_feedback(table: Table, rows: list[Row]) -> tuple[str, ...]:
    """Blanks the labels that later feedback on the same text contradicts.

    The server only appends to its feedback file, so a correction is a later row. Each attribute
    also gets a column, and the names of those columns are returned.
    """
    latest: dict[tuple[str, str], Any] = {}
    names: dict[str, None] = {}
    for row in reversed(rows):
        given = row.cells.get("attributes")
        given = given if isinstance(given, dict) else {}
        names |= dict.fromkeys(given)
        for name, value in {**given, "label": row.cells.get("label")}.items():
            if value is not None:
                is_latest = latest.setdefault((str(row.cells.get("text")), name), value) == value
                row.cells[name] = value if is_latest else None
    table.columns += [name for name in names if name not in table.columns]
    return tuple(names)


def _records(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def rater_columns(table: Table) -> list[str]:
    """Returns the columns that say who rated a row."""
    return [name for name in table.columns if name_key(name) in _RATER_COLUMNS]


def labels_by_rater(rows: list[Row], column: str, raters: list[str]) -> list[tuple[str, ...]]:
    """Returns the labels that each rater gave in `column`, across all the `rows` of one text.

    `raters` names the columns that identify a rater. If a rater answered twice, the last answer
    counts.
    """
    answers: dict[Any, list[tuple[str, ...]]] = {}
    for index, row in enumerate(rows):
        names = [row.cells.get(name) for name in raters]
        if given := rater_labels(cell(row.cells, column)):
            answers[index if all(map(is_blank, names)) else str(names)] = given
    return [answer for given in answers.values() for answer in given]


def rater_labels(value: Any) -> list[tuple[str, ...]]:
    """Parses a cell into one tuple of labels for each rater.

    A rater who chose no label has an empty tuple. A cell that nobody rated gives an empty list.
    """
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        # A CSV file stores a list or a dict as its Python or JSON text, so parse that text.
        try:
            value = ast.literal_eval(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [(name,)] if (name := class_name(value)) else []
    if isinstance(value, CollectedValues):
        return [answer for each in value for answer in rater_labels(each)]
    if isinstance(value, dict) and "choices" in value:
        return rater_labels(value["choices"])
    if isinstance(value, dict):
        # A dict of scores, such as spaCy's `cats`, stands for the labels that score 0.5 or more.
        if not value or not all(isinstance(score, int | float) for score in value.values()):
            return []
        value = [name for name, score in value.items() if score >= 0.5]
    if isinstance(value, list):
        names = tuple(filter(None, map(class_name, value)))
        return [names] if names or not value else []
    return [(name,)] if (name := class_name(value)) else []
