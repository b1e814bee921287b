"""Reads which groups of people each row is about, from columns of the user's table."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from statistics import fmean

import numpy as np

from hatekeras.data import annotations, labels
from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.audit.bias import Members
from hatekeras.evaluation.source_tables import WholeTable, is_own_table, positions, read_whole
from hatekeras.files.tables import columns
from hatekeras.files.tables.table import Table, TableOptions
from hatekeras.limits import MAX_IDENTITY_GROUPS

logger = logging.getLogger(__name__)

_IDENTITY = columns.ColumnRole("identity", ())
_SEPARATOR = re.compile(r"\s*[,;|]\s*")
# Datasets write these where a text is about no group. HateXplain has `No_race`, for example.
_NO_GROUP = re.compile(
    r"0|no|false|none|nobody|unknown|-+|no_\w+|not ?given|no ?(group|identity|target ?(recorded)?)"
)
_TICKS = {"x", "✓", "✔"}

# `Answers` has one tuple for each rater of a row, with the values that the rater gave.
Answers = list[tuple[str, ...]]


def read_identities(
    rows: Corpus, sources: Sequence[str], asked: Sequence[str], options: TableOptions
) -> Members:
    """Returns, for each group of people, the indices of the `rows` that are about that group.

    Args:
        rows: Any of the rows that were loaded from `sources`.
        asked: The values of `--identity-column`.
    """
    if others := [source for source in sources if not is_own_table(source)]:
        raise HatekerasError(
            f"--identity-column needs each --data to be one table of your own, and {others[0]} is "
            "not. Name the file itself, or leave the flag out to find groups by their names."
        )
    members: dict[str, set[int]] = defaultdict(set)
    spellings: dict[str, str] = {}
    places, source_of_row = positions(rows), sources_of(rows.ids)
    for source_name, source in zip(rows.name.split("+"), sources, strict=True):
        whole = read_whole(source, options)
        ratings = _ratings_of_each_row(whole, options)
        own = {int(i): ratings[places[i]] for i in np.flatnonzero(source_of_row == source_name)}
        for column in _columns(whole.table, asked):
            cells = list(map(annotations.rater_labels, whole.column(column)))
            answers = {i: [a for place in each for a in cells[place]] for i, each in own.items()}
            for group, indices in _groups(column, answers).items():
                members[spellings.setdefault(labels.class_key(group), group)].update(indices)
            if len(members) > MAX_IDENTITY_GROUPS:
                raise HatekerasError(
                    f"The column {column!r} brings the groups to {len(members):,}, over the limit "
                    f"of {MAX_IDENTITY_GROUPS:,}. Give --identity-column a column of group names."
                )
    logger.info("Groups in %s: %s", quoted(asked), quoted(members) or "none")
    return {group: sorted(indices) for group, indices in members.items()}


def _ratings_of_each_row(whole: WholeTable, options: TableOptions) -> list[list[int]]:
    """Returns, for each row, the positions of all rows that rate its text.

    That is only the row itself, unless the table has one row per rater.
    """
    text_column = columns.text_column(whole.table, options.text_column, is_labelled=True)
    # If the table is a labelling tool's export, this flattens its nested answers into columns, so
    # that `--identity-column` can name them.
    annotations.unpack_export(whole.table, whole.rows, text_column)
    if not annotations.rater_columns(whole.table):
        return [[position] for position in range(len(whole.rows))]
    texts = list(map(columns.text_of, whole.column(text_column)))
    by_text = defaultdict(list)
    for position, text in enumerate(texts):
        by_text[text].append(position)
    return [by_text[text] for text in texts]


def _columns(table: Table, asked: Sequence[str]) -> list[str]:
    """Expands `asked` into column names. A value may be `a`, `a,b` or a pattern like `target_*`."""
    found = []
    for value in asked:
        for name in [value] if value in table.columns else map(str.strip, value.split(",")):
            matches = [each for each in table.columns if "*" in name and fnmatchcase(each, name)]
            found += matches or [str(columns.find_column(table, _IDENTITY, [name]))]
    return list(dict.fromkeys(found))


def _groups(column: str, answers: dict[int, Answers]) -> Members:
    """Returns the rows of each group of people, according to one identity column.

    A row is in a group if at least half of its raters say so.
    """
    values = {value for row in answers.values() for answer in row for value in answer}
    numbers = {value: 1.0 if value in _TICKS else labels.number(value) for value in values}
    named = {value for value in values if not _NO_GROUP.fullmatch(value)}
    if named and all(np.isnan(numbers[value]) for value in named):
        return _named_groups(answers)
    if strays := sorted(value for value in named if not 0 <= numbers[value] <= 1):
        raise HatekerasError(
            f"The column {column!r} has numbers, but {quoted(strays[:3])} is not a share from 0 to "
            "1. Mend those cells, or if the numbers are codes, replace them with the groups' names."
        )
    shares = {
        index: [numbers[value] if value in named else 0 for answer in row for value in answer]
        for index, row in answers.items()
    }
    return {column: [index for index, row in shares.items() if row and fmean(row) >= 0.5]}


def _named_groups(answers: dict[int, Answers]) -> Members:
    members = defaultdict(list)
    for index, row in answers.items():
        votes = [{name for value in answer for name in _SEPARATOR.split(value)} for answer in row]
        for name in sorted(set().union(*votes)):
            is_group = labels.class_name(name) and not _NO_GROUP.fullmatch(name)
            if is_group and 2 * sum(name in vote for vote in votes) >= len(votes):
                members[name].append(index)
    return members
