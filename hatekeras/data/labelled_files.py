"""Reads a user's table of texts and labels as a corpus."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hatekeras.data import labels
from hatekeras.data.corpus import Corpus
from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables import columns
from hatekeras.files.tables.decoding import OVERLONG
from hatekeras.files.tables.delimited import PLAIN_LINES
from hatekeras.files.tables.opening import announce, open_table
from hatekeras.files.tables.table import DataOptions, Row, Table, as_text, is_blank
from hatekeras.limits import (
    MAX_CLASSES,
    MAX_LABELLED_CHARACTERS,
    MAX_LABELLED_ROWS,
    MAX_TEXT_BYTES,
)
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)


_SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "development", "eval"], "validation"),
    **dict.fromkeys(["test", "testing", "holdout"], "test"),
    "calibration": "calibration",
}
_HATECHECK_COLUMNS = {"functionality", "testcase", "labelgold"}
_FEEDBACK_COLUMNS = {"format_version", "text", "label", "attribute", "value", "time"}


def source_name(source: str) -> str:
    """Returns the short name of a file, which will do in the name of a run."""
    stem = "stdin" if source == "-" else Path(Path(source).name.removesuffix(".gz")).stem
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:40] or "data"


def split_in_name(source: str) -> str | None:
    """Returns the split that a name such as `posts_train.csv` or `TestSet.csv` speaks of."""
    found = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", Path(source).name)
    words = (re.sub("(?:data)?(?:set)?$", "", word.lower()) for word in found)
    splits = {_SPLIT_NAMES[word] for word in words if word in _SPLIT_NAMES}
    return splits.pop() if len(splits) == 1 else None


def read_labelled_file(source: str, name: str, options: DataOptions) -> Corpus:
    """Returns the rows that have a text and a label. With no split column, all are `train`."""
    with open_table(source, options) as table:
        rows = list(_bounded(table))
    if not rows:
        raise HatekerasError(f"{table.name} has no rows. Give a table of texts and labels.")
    if not table.is_rectangular:
        table.columns = list(dict.fromkeys(key for row in rows for key in row.cells))
    if PLAIN_LINES in table.form:
        raise HatekerasError(
            f"{table.name} reads as plain lines, with no labels. Give a table with a header such "
            "as text,label, or name its columns with --text-column and --label-column."
        )
    text_column = columns.require_column(table, columns.TEXT, options.text_column)
    label_column = columns.require_column(table, columns.LABEL, options.label_column)
    if text_column == label_column:
        raise HatekerasError(f"{text_column!r} cannot be both --text-column and --label-column.")
    split_column = None
    if options.split_column != ("none",):
        split_column = columns.find_column(table, columns.SPLIT, options.split_column)

    kept, left_out = _usable(table, rows, text_column, label_column, options)
    task, indices = _classes(table, list(kept.values()), label_column)
    counts = zip(task.classes, np.bincount(indices), strict=True)
    findings = {
        "text in": repr(text_column),
        "labels in": repr(label_column),
        "splits in": split_column and repr(split_column),
        f"{len(kept):,} rows:": ", ".join(f"{count:,} {name!r}" for name, count in counts),
    }
    announce(table, findings)
    _report(table, left_out)

    splits = [
        _split(table, row, split_column) if split_column else "train" for row in kept.values()
    ]
    if set(map(columns.fold, table.columns)) >= _HATECHECK_COLUMNS:
        splits = ["test"] * len(kept)
    texts = [as_text(columns.cell(row.cells, text_column)) for row in kept.values()]
    return Corpus(
        name=name,
        task=task,
        ids=np.array([f"{name}:{index}" for index in kept], dtype=object),
        texts=np.array(texts, dtype=object),
        labels=np.array(indices),
        splits=np.array(splits, dtype=object),
        unsplit_sources=() if {"validation", "test"} & set(splits) else (name,),
    )


def _bounded(table: Table) -> Iterator[Row]:
    size = 0
    for count, row in enumerate(table.rows, start=1):
        if row.fault == OVERLONG:
            raise HatekerasError(f"{table.name}: {table.place(row)} {OVERLONG}.")
        size += row.size
        if count > MAX_LABELLED_ROWS or size > MAX_LABELLED_CHARACTERS:
            raise HatekerasError(
                f"{table.name} is past the limit for labelled data: {MAX_LABELLED_ROWS:,} rows or "
                f"{MAX_LABELLED_CHARACTERS:,} characters. Give a sample of it."
            )
        yield row


def _usable(
    table: Table, rows: list[Row], text_column: str, label_column: str, options: DataOptions
) -> tuple[dict[int, Row], dict[str, list[Row]]]:
    """Returns the usable rows by their position, and the others by what is wrong with them."""
    kept: dict[int, Row] = {}
    left_out: dict[str, list[Row]] = defaultdict(list)
    for index, row in enumerate(rows):
        text = as_text(columns.cell(row.cells, text_column)) or ""
        if row.fault and not options.skip_bad_rows:
            raise HatekerasError(
                f"{table.name}: {table.place(row)} {row.fault}, or pass --skip-bad-rows to leave "
                f"out all such rows ({sum(bool(row.fault) for row in rows):,} of {len(rows):,})."
            )
        if row.fault:
            left_out["being malformed"].append(row)
        elif is_blank(text):
            left_out["having no text"].append(row)
        elif len(text.encode(errors="surrogatepass")) > MAX_TEXT_BYTES:
            left_out[f"having a text of over {MAX_TEXT_BYTES:,} bytes"].append(row)
        elif labels.class_name(label := columns.cell(row.cells, label_column)) is None:
            is_list = isinstance(label, list) and len(label) > 1
            left_out["having several labels" if is_list else "having no label"].append(row)
        else:
            kept[index] = row
    if set(table.columns) >= _FEEDBACK_COLUMNS:
        # The server appends, so a moderator's last verdict on a text is the one that stands.
        last = {row.cells.get("text"): row.cells.get("label") for row in kept.values()}
        for index, row in list(kept.items()):
            if row.cells.get("label") != last[row.cells.get("text")]:
                left_out["having a later verdict"].append(kept.pop(index))
    if not kept:
        reasons = ", ".join(f"{len(found):,} for {why}" for why, found in left_out.items())
        raise HatekerasError(
            f"Every row of {table.name} is left out: {reasons}. The text was sought in "
            f"{text_column!r} and the label in {label_column!r}: if that is wrong, pass "
            "--text-column or --label-column."
        )
    return kept, left_out


def _report(table: Table, left_out: dict[str, list[Row]]) -> None:
    for why, rows in left_out.items():
        places = ", ".join(table.place(row) for row in rows[:5]) + ", ..." * (len(rows) > 5)
        logger.warning("Rows of %s left out for %s: %d (%s)", table.name, why, len(rows), places)


def _classes(table: Table, rows: list[Row], column: str) -> tuple[Task, list[int]]:
    names = [str(labels.class_name(columns.cell(row.cells, column))) for row in rows]
    names = labels.joined_yes_and_no(names)
    spellings = Counter(names)
    keys = {name: labels.class_key(name) for name in spellings}
    # Of a class's spellings, the commonest comes last and so names it.
    by_key = {keys[name]: name for name in sorted(spellings, key=lambda n: (spellings[n], n))}
    if len(by_key) > MAX_CLASSES:
        raise HatekerasError(
            f"Column {column!r} of {table.name} has {len(by_key):,} different values, such as "
            f"{quoted(list(spellings)[:3])}, over the limit of {MAX_CLASSES} classes. Name the "
            "column of labels with --label-column, or turn scores into classes first."
        )
    classes = labels.in_order(by_key.values())
    indices = {name: classes.index(by_key[key]) for name, key in keys.items()}
    task = Task(classes=classes, hateful=labels.infer_hateful(classes, column))
    return task, [indices[name] for name in names]


def _split(table: Table, row: Row, column: str) -> str:
    value = columns.cell(row.cells, column)
    if split := _SPLIT_NAMES.get(columns.fold(value)):
        return split
    raise HatekerasError(
        f"{table.name}: {table.place(row)} has {quoted([value or ''])} in the column {column!r}, "
        "and a split is train, validation, dev or test. Mend it, or pass --split-column none to "
        "have the rows split for you."
    )
