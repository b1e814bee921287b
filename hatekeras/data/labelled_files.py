"""Reads a user's table of texts and labels as a corpus."""

import functools
import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from hatekeras.data import annotations, label_columns, labels, votes
from hatekeras.data.annotations import Layout
from hatekeras.data.corpus import UNLABELLED, Corpus
from hatekeras.data.file_names import SPLIT_NAMES
from hatekeras.data.ids import read_ids
from hatekeras.data.label_columns import ChosenColumns
from hatekeras.data.votes import LabelColumn, RowClasses, Shares
from hatekeras.data.whole_tables import read_labelled_table
from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables import columns
from hatekeras.files.tables.opening import log_detected
from hatekeras.files.tables.table import DataOptions, Row, Table, is_blank
from hatekeras.limits import MAX_CLASSES, MAX_TEXT_BYTES
from hatekeras.tasks import HATEFUL_OR_NOT, Task

logger = logging.getLogger(__name__)

_HATECHECK_COLUMNS = {"functionality", "testcase", "labelgold"}


def read_labelled_file(
    source: str,
    name: str,
    options: DataOptions,
    scored_attributes: Sequence[str] = (),
    grouped_by: Sequence[str] = (),
) -> Corpus:
    """Returns the rows that have a text and a label. With no split column, all are `train`.

    Args:
        grouped_by: The `--group-column` that the model was trained with. A table with that column
            is grouped by it, so that the training data gets the same splits again.
        scored_attributes: The attributes that the model being evaluated scores, if any.
    """
    table, rows, text_column = read_labelled_table(source, options)
    layout = annotations.unpack_export(table, rows, text_column)
    split_column = None
    if options.split_column != ("none",):
        split_column = columns.find_column(table, columns.SPLIT, options.split_column)
    group_column, row_groups = _read_groups(table, rows, options.group_column, grouped_by)
    texts = [columns.text_of(columns.cell(row.cells, text_column)) or "" for row in rows]
    left_out = _unusable_rows(table, rows, texts, options)
    # If the table has a row for each rater, the rows of one text are merged into one example.
    raters = annotations.rater_columns(table)
    by_rater = bool(raters) or layout.name == "Prodigy"
    rows_by_text = defaultdict(list)
    for index, row in enumerate(rows):
        if index not in left_out:
            split = str(columns.cell(row.cells, split_column)) if split_column else ""
            rows_by_text[(texts[index], split) if by_rater else index].append(index)

    @functools.cache
    def read(column: str) -> LabelColumn:
        rated = ([rows[index] for index in group] for group in rows_by_text.values())
        return LabelColumn(
            column, [annotations.labels_by_rater(each, column, raters) for each in rated]
        )

    choice = label_columns.choose(table, layout, options, read, scored_attributes)
    if text_column in choice.names:
        raise HatekerasError(f"{text_column!r} cannot be both --text-column and --label-column.")
    row_classes, attributes = _read_labels(choice, layout, read, options)
    first_rows = np.array([group[0] for group in rows_by_text.values()], dtype=int)
    names = np.array(row_classes.classes, dtype=object)
    has_class = (names != votes.NO_LABEL) & (names != votes.TIE)
    is_labelled = np.any([has_class, *map(np.isfinite, attributes.values())], axis=0)
    left_out |= dict(
        zip(first_rows[~is_labelled], map(str.lower, names[~is_labelled]), strict=True)
    )
    kept = first_rows[is_labelled].tolist()
    if not kept:
        reasons = ", ".join(f"{n:,} for {why}" for why, n in Counter(left_out.values()).items())
        raise HatekerasError(
            f"Every row of {table.name} is left out: {reasons}. The text was sought in "
            f"{text_column!r} and the label in {quoted(choice.names)}: if that is wrong, pass "
            "--text-column or --label-column."
        )
    counts = Counter(names[has_class])
    if len(counts) > MAX_CLASSES:
        raise votes.too_many_classes(read(choice.names[0]))
    task = HATEFUL_OR_NOT
    if classes := labels.in_order(counts):
        named = row_classes.hateful or labels.infer_hateful(
            classes, choice.names[0].rpartition(".")[2]
        )
        task = Task(classes=classes, hateful=tuple(each for each in named if each in classes))
    shown = [f"{counts[each]:,} {each!r}" for each in classes]
    if without := len(kept) - counts.total():
        shown.append(f"{without:,} with attributes alone")
    if layout.name:
        table.form.append(f"laid out like {layout.name}'s")
    groups = None if row_groups is None else row_groups[kept]
    group_count = 0 if groups is None else len(set(groups) - {""})
    findings = {
        "text in": table.text_source or repr(text_column),
        "labels in": " ".join(filter(None, [quoted(choice.names), row_classes.rule])),
        "attributes": quoted(attributes),
        "splits in": repr(split_column) if split_column else None,
        f"{group_count:,} groups in": repr(group_column) if group_column else None,
        f"{len(kept):,} rows:": ", ".join(shown),
    }
    log_detected(table, findings)
    _report(table, rows, left_out)
    splits = [_split(table, rows[i], split_column) if split_column else "train" for i in kept]
    # A table with HateCheck's columns is a copy of that test suite, so every row goes in the test
    # split and none is trained on.
    if set(map(columns.name_key, table.columns)) >= _HATECHECK_COLUMNS:
        splits = ["test"] * len(kept)
    return Corpus(
        name=name,
        task=task,
        ids=np.array([f"{name}:{index}" for index in kept], dtype=object),
        texts=np.array([texts[index] for index in kept], dtype=object),
        labels=np.array(
            [classes.index(n) if n in counts else UNLABELLED for n in names[is_labelled]]
        ),
        splits=np.array(splits, dtype=object),
        attributes={
            key: shares[is_labelled].astype(np.float32) for key, shares in attributes.items()
        },
        groups=groups,
        unsplit_sources=() if {"validation", "test"} & set(splits) else (name,),
    )


def _read_groups(
    table: Table, rows: list[Row], named: Sequence[str], optional: Sequence[str]
) -> tuple[str, NDArray[np.object_]] | tuple[None, None]:
    """Returns the group column's name and each row's group, or two Nones if there is none.

    A column in `named` must exist. One in `optional` is used only if the table has it.
    """
    present = (columns.named_column(table, columns.GROUP, name) for name in optional)
    column = columns.find_column(table, columns.GROUP, named) or next(filter(None, present), None)
    if column is None:
        return None, None
    cells = (columns.cell(row.cells, column) for row in rows)
    groups = np.array(read_ids(cells, f"The column {column!r} of {table.name}"), dtype=object)
    if named and not any(groups):
        raise HatekerasError(
            f"The column {column!r} of {table.name} is empty. Give --group-column the column that "
            "names each row's author or thread."
        )
    return column, groups


def _read_labels(
    choice: ChosenColumns, layout: Layout, read: Callable[[str], LabelColumn], options: DataOptions
) -> tuple[RowClasses, dict[str, Shares]]:
    """Returns each row's class, and its soft label from 0 to 1 for each attribute."""
    chosen, others = list(map(read, choice.names)), list(map(read, choice.attributes))
    if not chosen:
        return RowClasses([votes.NO_LABEL] * len(others[0].rows)), _as_attributes(others)
    main = chosen[0]
    if choice.form == "raters":
        rows = zip(*(column.rows for column in chosen), strict=True)
        main = LabelColumn(main.name, [list(itertools.chain(*row)) for row in rows])
    if choice.form == "counts":
        row_classes = votes.read_counts(chosen)
    elif choice.form == "total":
        row_classes = votes.read_votes_of_total(*chosen)
    elif main.name in choice.attributes and main.is_yes_or_no and main.numbers is not None:
        row_classes = votes.read_shares(main.numbers, main.name, "with 0.5 or more as hateful")
    else:
        row_classes = votes.read_classes(main, options.hateful)
    if layout.name == "Prodigy" and main.name != "accept":
        answers = {"1": main.name, "0": f"not_{main.name}"}
        classes = [answers.get(each, each) for each in row_classes.classes]
        row_classes = RowClasses(classes, "as accepted or rejected")
    # In a multi-label column, each label (such as "insult") also becomes an attribute, which is an
    # extra output of the model.
    return row_classes, _as_attributes([main, *others] if main.is_multi_label else others)


def _as_attributes(found: list[LabelColumn]) -> dict[str, Shares]:
    return {name: shares for column in found for name, shares in column.shares().items()}


def _unusable_rows(
    table: Table, rows: list[Row], texts: list[str], options: DataOptions
) -> dict[int, str]:
    """Maps the index of each row without a usable text to the reason why it is left out."""
    left_out = {}
    for index, (row, text) in enumerate(zip(rows, texts, strict=True)):
        if row.fault and not options.skip_bad_rows:
            raise HatekerasError(
                f"{table.name}: {table.place(row)} {row.fault}, or pass --skip-bad-rows to leave "
                f"out all such rows ({sum(bool(row.fault) for row in rows):,} of {len(rows):,})."
            )
        if row.fault:
            left_out[index] = "being malformed"
        elif is_blank(text):
            left_out[index] = "having no text"
        elif len(text.encode(errors="surrogatepass")) > MAX_TEXT_BYTES:
            left_out[index] = f"having a text of over {MAX_TEXT_BYTES:,} bytes"
    return left_out


def _report(table: Table, rows: list[Row], left_out: dict[int, str]) -> None:
    for why in dict.fromkeys(left_out.values()):
        found = [rows[index] for index, reason in left_out.items() if reason == why]
        places = ", ".join(table.place(row) for row in found[:5])
        if len(found) > 5:
            places += ", ..."
        logger.warning("Rows of %s left out for %s: %d (%s)", table.name, why, len(found), places)


def _split(table: Table, row: Row, column: str) -> str:
    value = columns.cell(row.cells, column)
    if split := SPLIT_NAMES.get(columns.name_key(value)):
        return split
    raise HatekerasError(
        f"{table.name}: {table.place(row)} has {quoted([value or ''])} in the column {column!r}, "
        "and a split is train, validation, dev or test. Mend it, or pass --split-column none to "
        "have the rows split for you."
    )
