"""Chooses the columns that contain a table's labels."""

import re
import shlex
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from hatekeras.data.annotations import Layout
from hatekeras.data.labels import HATE, Meaning, attribute_name, meaning
from hatekeras.data.votes import LabelColumn
from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables import columns
from hatekeras.files.tables.columns import LABEL, name_key
from hatekeras.files.tables.table import DataOptions, Table
from hatekeras.tasks import KNOWN_ATTRIBUTES

# `hatekeras predict` writes these columns, which must not be mistaken for people's labels.
_OUR_OUTPUT = re.compile(
    r"label|decision|decided_by|hate_score|scores|attributes|(score|attribute)_.*"
)
_RATER = re.compile(r"(rater|annotator|coder|judge)(\d+|[a-h])(label)?|(label|vote|annotation)\d+")
# A column with one of these names says how many raters labelled each row.
_TOTALS = {
    "count",
    "total",
    "votes",
    "totalvotes",
    *(n + who for n in ("", "n", "num") for who in ("raters", "annotators", "votes")),
}


class ChosenColumns(NamedTuple):
    """The columns that give a row's class, and those that are attributes.

    Attributes:
        form: How the columns in `names` encode the class. `labels` is one column of labels,
            `raters` is a column for each rater, `counts` is a column of vote counts for each class,
            and `total` is a column of yes votes followed by a column of votes cast.
    """

    names: tuple[str, ...]
    form: Literal["labels", "raters", "counts", "total"] = "labels"
    attributes: tuple[str, ...] = ()


def choose(
    table: Table,
    layout: Layout,
    options: DataOptions,
    read: Callable[[str], LabelColumn],
    scored_attributes: Sequence[str],
) -> ChosenColumns:
    """Chooses the columns that the flags name, or else those with usual names.

    Args:
        read: A function that parses the column with a given name.
        scored_attributes: The attributes that the model being evaluated scores, if there is one.
    """
    found = (columns.named_column(table, LABEL, name) for name in options.attribute_column)
    attributes = (*filter(None, found), *layout.attribute_columns)
    if options.label_column:
        choice = _from_flags(table, options.label_column, read)
    else:
        among = [name for name in layout.label_columns or table.columns if name not in attributes]
        if attributes and columns.usual_column(table, LABEL, among) is None:
            return ChosenColumns((), attributes=attributes)
        choice = _from_usual_names(table, layout, among, read, scored_attributes)
    return choice._replace(attributes=tuple(dict.fromkeys([*choice.attributes, *attributes])))


def _from_flags(
    table: Table, named: Sequence[str], read: Callable[[str], LabelColumn]
) -> ChosenColumns:
    """Works out how the columns that `--label-column` names encode the class."""
    found = (columns.named_column(table, LABEL, name) for name in named)
    names = tuple(dict.fromkeys(filter(None, found)))
    if not names:
        # None of the names exists, so this call raises the error that lists the table's columns.
        columns.find_column(table, LABEL, named)
    if _are_raters(names, read):
        return ChosenColumns(names, "raters")
    if len(names) == 2 and name_key(names[1]) in _TOTALS:
        return ChosenColumns(names, "total")
    if _are_counts(names, read):
        return ChosenColumns(names, "counts")
    main = names[0]
    if len(names) == 1 and (total := _total_of(main, table.columns, read)):
        return ChosenColumns((main, total), "total")
    # If several yes/no columns were named, such as `toxic` and `identity_hate`, the one about hate
    # gives the class, and the others become attributes (extra outputs).
    if read(main).is_yes_or_no and meaning(main) is not Meaning.HATEFUL:
        hate = (name for name in names if meaning(name) in HATE)
        main = min(hate, key=lambda name: meaning(name) is not Meaning.HATEFUL, default=main)
    return ChosenColumns((main,), attributes=_attributes(main, names))


def _from_usual_names(
    table: Table,
    layout: Layout,
    among: list[str],
    read: Callable[[str], LabelColumn],
    scored_attributes: Sequence[str],
) -> ChosenColumns:
    """Chooses the label columns from `among` when there is no `--label-column`."""
    is_predict_output = "hate_score" in among and "label" in among
    if is_predict_output:
        among = [name for name in among if not _OUR_OUTPUT.fullmatch(name)]
    main = among[0] if len(layout.label_columns) == 1 else _usual(table, among, is_predict_output)
    if main is None and is_predict_output:
        raise HatekerasError(
            f"The column 'label' of {table.name} stands beside 'hate_score', so it is a model's "
            "answer and cannot measure one. Add a column 'verdict' with people's labels. If "
            "people wrote or corrected 'label', pass --label-column label."
        )
    raters = tuple(name for name in among if _RATER.fullmatch(name_key(name)))
    if main is None and _are_raters(raters, read):
        return ChosenColumns(raters, "raters")
    model_attributes = tuple(name for name in among if attribute_name(name) in scored_attributes)
    # There is no usual label column, but some columns match the model's attributes, such as
    # `toxicity`. Use only those, unless another column has a few often-repeated values: that one
    # could be the class labels under an unusual name, so the user must choose.
    others = (read(name) for name in among if name not in model_attributes)
    if (
        main is None
        and model_attributes
        and not any(1 < len(c.labels) <= len(c.rows) / 2 for c in others)
    ):
        return ChosenColumns((), attributes=model_attributes)
    if main is None:
        raise _no_labels(table, layout, among)
    classes = tuple(filter(meaning, among))
    if main in classes and _are_counts(classes, read):
        return ChosenColumns(classes, "counts")
    if total := _total_of(main, among, read):
        return ChosenColumns((main, total), "total")

    kinds = [n for n in among if layout.name == "Prodigy" or _is_attribute(n, among)]
    for name in kinds:
        read(name).refuse_stray_values(is_attribute=name != main)
    kinds = [
        name for name in dict.fromkeys([main, *kinds]) if name == main or read(name).is_yes_or_no
    ]
    # If the label is an attribute that the model scores, such as toxicity, it is compared with that
    # attribute's score and not with the hate score.
    if (
        attribute_name(main) in scored_attributes
        and meaning(main) not in HATE
        and read(main).is_yes_or_no
    ):
        return ChosenColumns((), attributes=tuple(kinds))
    if len(kinds) > 1 and attribute_name(main) == "toxicity":
        label_flags = " ".join(f"--label-column {shlex.quote(name)}" for name in kinds)
        attribute_flags = " ".join(f"--attribute-column {shlex.quote(name)}" for name in kinds)
        raise HatekerasError(
            f"{table.name} has a column for each of {quoted(kinds)}, and none for hate. To learn "
            f"hate from other data, pass {attribute_flags}. To count {main!r} as hate, pass "
            f"{label_flags}."
        )
    return ChosenColumns((main,), attributes=_attributes(main, kinds))


def _total_of(votes: str, among: Sequence[str], read: Callable[[str], LabelColumn]) -> str | None:
    """Returns the column with the number of votes cast, if the column `votes` counts yes votes."""
    totals = [name for name in among if name_key(name) in _TOTALS]
    is_count = len(totals) == 1 and meaning(votes) and read(votes).are_votes_of(read(totals[0]))
    return totals[0] if is_count else None


def _usual(table: Table, among: Sequence[str], is_predict_output: bool) -> str | None:
    main = columns.usual_column(table, LABEL, among)
    # When `hatekeras predict` writes its own `label` and `decision` columns, it keeps the input's
    # under these names. They may therefore contain people's labels.
    kept = [
        name for name in ("input_label", "input_decision") if is_predict_output and name in among
    ]
    return main or next(iter(kept), None)


def _no_labels(table: Table, layout: Layout, among: Sequence[str]) -> HatekerasError:
    if layout.label_columns:
        label_flags = " or ".join(f"--label-column {shlex.quote(name)}" for name in among[:12])
        return HatekerasError(
            f"{table.name} has several sets of labels. Choose with {label_flags}."
        )
    return HatekerasError(
        f"{table.name} has no label column with a usual name. Its columns are {quoted(among)}. "
        "Name one with --label-column, where a dot reaches into a record: review.label."
    )


def _is_attribute(name: str, among: Sequence[str]) -> bool:
    # The Civil Comments dataset calls its toxicity column "target".
    is_toxicity = name_key(name) == "target" and "severetoxicity" in map(name_key, among)
    return is_toxicity or attribute_name(name) in KNOWN_ATTRIBUTES


def _attributes(main: str, names: Sequence[str]) -> tuple[str, ...]:
    """Returns the columns in `names` to read as attributes (extra outputs, such as `insult`).

    `main` is the column that gives the class. It is an attribute as well only if `names` has other
    columns and its name is a known attribute's, such as `identity_hate`.
    """
    is_kept = len(names) > 1 and attribute_name(main) in KNOWN_ATTRIBUTES
    return tuple(name for name in names if name != main or is_kept)


def _are_counts(names: Sequence[str], read: Callable[[str], LabelColumn]) -> bool:
    """Whether each column has the votes for one class, like `hate` and `neither`.

    The votes may be counts or fractions. There must be a hateful class and a harmless one.
    """
    meanings = [meaning(name) for name in names]
    has_hate = any(each in HATE for each in meanings)
    has_harmless = any(each in (Meaning.BENIGN, Meaning.NEGATED) for each in meanings)
    if not (has_hate and has_harmless):
        return False
    numbers = [column for column in (read(name).numbers for name in names) if column is not None]
    if len(numbers) < len(names):
        return False
    # If no value exceeds 1 but a row sums to more than 1, the columns are separate yes/no questions
    # rather than shares of one vote.
    return bool(np.nanmax(numbers) > 1 or np.nansum(numbers, axis=0).max() < 1.05)


def _are_raters(names: Sequence[str], read: Callable[[str], LabelColumn]) -> bool:
    """Whether the columns are named like `rater1` and `rater2`, and use the same labels."""
    if len(names) < 2 or not all(_RATER.fullmatch(name_key(name)) for name in names):
        return False
    return len(set.intersection(*(read(name).labels for name in names))) > 1
