"""Matches a table of scores that has no texts to the rows of the labelled table."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from hatekeras.data.corpus import Corpus
from hatekeras.data.ids import id_text, read_ids
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.auc import Floats
from hatekeras.evaluation.source_tables import WholeTable, positions
from hatekeras.files.tables.columns import LABEL, name_key

BY_ORDER = "order"

_ID_NAME = re.compile(r"(?i:(^|[\s_.-])id)$|[a-z]I[dD]$")
# A saved pandas index gets one of these names, depending on how it was written and read.
_INDEX_NAME = re.compile(r"column_1|Unnamed: 0|index|__index_level_0__")
_FRACTION = re.compile(r"-?\d*[.,]\d+(e-\d+)?|-?\de-\d+", re.IGNORECASE)


def is_key_name(name: str) -> bool:
    """Whether a column is named like an id, such as `comment_id`, or like a saved index."""
    return bool(_ID_NAME.search(name) or _INDEX_NAME.fullmatch(name))


def look_up(wanted: Sequence[str], keys: Sequence[str], scores: Floats) -> Floats:
    """Returns the score of each wanted key, or NaN. A repeated key gets the mean of its scores."""
    by_key = defaultdict(list)
    for key, score in zip(keys, scores, strict=True):
        if key and not math.isnan(score):
            by_key[key].append(score)
    return np.array([fmean(by_key.get(key, [math.nan])) for key in wanted])


def match_scores(
    name: str,
    scores: Floats,
    scored: WholeTable,
    score_columns: Collection[str],
    data: WholeTable,
    texts: Sequence[Any],
    rows: Corpus,
) -> tuple[Floats, str]:
    """Returns the score of each of `rows`, and the key that matched them, such as "index".

    Rows are matched by an id column that both tables have, or else by a pandas index, or else by
    their order.

    Args:
        name: The outside system's name.
        scores: A score for each row of `scored`.
        score_columns: The columns of `scored` that contain scores, and so are not keys.
        data: The labelled table that `rows` were read from.
        texts: The text of each row of `data`.
    """
    places = positions(rows)
    own = {c: cells for c, cells in _key_columns(scored).items() if c not in score_columns}
    of_data = {name_key(column): cells for column, cells in _key_columns(data).items()}
    shared = {column: of_data[name_key(column)] for column in own if name_key(column) in of_data}
    for column in sorted(shared, key=lambda each: (name_key(each) != "id", not is_key_name(each))):
        is_candidate = is_key_name(column) or _are_mostly_distinct(shared[column])
        if is_candidate and _is_key(shared[column], texts, own[column]):
            wanted = (shared[column][place] for place in places)
            ids = read_ids(wanted, f"The column {column!r} of {data.table.name}")
            keys = read_ids(own[column], f"The column {column!r} of '{name}'")
            return look_up(ids, keys, scores), repr(column)

    _refuse_unmatched_columns(name, own, shared, data)
    index, data_index = _index(scored), _index(data)
    if index and data_index and _is_part_of(index, data_index):
        return look_up([data_index[place] for place in places], index, scores), "index"
    if len(scored.rows) != len(data.rows):
        raise HatekerasError(
            f"'{name}' has {len(scored.rows):,} scores, and {data.table.name} has "
            f"{len(data.rows):,} rows. Give one score for each row, under a header if they are in "
            "a file, or add a column 'text' or 'id' to match them by."
        )
    _refuse_another_index(name, scored, data)
    return scores[places], BY_ORDER


def _key_columns(whole: WholeTable) -> dict[str, list[Any]]:
    """Returns the columns that could be row ids, so no labels, decimals or unnamed pandas index."""
    found = {name: whole.column(name) for name in whole.table.columns}
    if whole.frame_index is not None and whole.frame_index.name is not None:
        found.setdefault(str(whole.frame_index.name), whole.frame_index.tolist())
    return {
        name: cells
        for name, cells in found.items()
        if not _INDEX_NAME.fullmatch(name) and name_key(name) not in LABEL.names
        if is_key_name(name) or not any(_FRACTION.fullmatch(id_text(cell)) for cell in cells)
    }


def _is_key(in_data: Sequence[Any], texts: Sequence[Any], in_scores: Sequence[Any]) -> bool:
    """Whether a column can be used as a row id to join the scores to the labelled data.

    Each value must belong to a single text. An author column fails if an author has several.
    """
    keys = list(map(id_text, in_data))
    pairs = {(key, str(text)) for key, text in zip(keys, texts, strict=True) if key}
    # A labelled table with one row for each rater repeats its ids. So an id may repeat among the
    # scores too, but no more often than in the data.
    counts, score_counts = Counter(filter(None, keys)), Counter(map(id_text, in_scores))
    return 0 < len(pairs) == len(counts) and all(score_counts[k] <= n for k, n in counts.items())


def _are_mostly_distinct(cells: Sequence[Any]) -> bool:
    return 2 * len(set(map(id_text, cells)) - {""}) > len(cells)


def _refuse_unmatched_columns(
    name: str, own: dict[str, list[Any]], shared: dict[str, list[Any]], data: WholeTable
) -> None:
    """Raises if a column of the scores suggests that their order is not that of the data."""
    for column, cells in own.items():
        if column in shared:
            if list(map(id_text, cells)) != list(map(id_text, shared[column])):
                raise HatekerasError(
                    f"'{name}' and {data.table.name} differ in the column {column!r}, which does "
                    "not identify a row, so the scores cannot be matched. Add the texts to the "
                    "scores, or give both tables a column 'id' that is different in each row."
                )
        elif is_key_name(column) or _are_mostly_distinct(cells):
            raise HatekerasError(
                f"The column {column!r} of '{name}' may identify its rows, but {data.table.name} "
                f"has only {quoted(data.table.columns)}. Give the ids one name in both tables, or "
                f"add the texts to the scores. If the rows are in the same order, drop {column!r}."
            )


def _index(whole: WholeTable) -> list[str] | None:
    """Returns a table's pandas index: a column that pandas saved, or else a DataFrame's own.

    The result is None if there is no index, or if a DataFrame's index only numbers its rows.
    """
    for name in filter(_INDEX_NAME.fullmatch, whole.table.columns):
        return list(map(id_text, whole.column(name)))
    if whole.frame_index is None:
        return None
    index = list(map(id_text, whole.frame_index))
    return None if _counts_rows(index) else index


def _counts_rows(index: list[str]) -> bool:
    """Whether an index is 0, 1, 2 and so on, or starts from 1 as in R."""
    return any(index == [str(first + n) for n in range(len(index))] for first in (0, 1))


def _is_part_of(index: list[str], data_index: list[str]) -> bool:
    # An index of 0, 1, 2... is not used for matching. Every new table gets that index, so it says
    # nothing about which rows of the data were scored.
    is_unique = len(set(data_index)) == len(data_index)
    return is_unique and not _counts_rows(index) and set(index) <= set(data_index)


def _refuse_another_index(name: str, scored: WholeTable, data: WholeTable) -> None:
    index, data_index = _index(scored), _index(data)
    if index == data_index:
        return
    are_frames = scored.frame_index is not None and data.frame_index is not None
    if are_frames and not scored.frame_index.equals(data.frame_index):
        raise HatekerasError(
            f"The scores of '{name}' have another index than the data. Pass "
            "scores.reindex(data.index) to match them by index, or scores.to_numpy() by order."
        )
    if index and not (_counts_rows(index) and _counts_rows(data_index or [])):
        raise HatekerasError(
            f"The scores of '{name}' have a pandas index that {data.table.name} does not share, so "
            "their order may differ. Add the texts or the ids to the scores. Or put them in the "
            "data's order, which sort_index() may do, and give them without the index: "
            "to_csv(index=False) or to_numpy()."
        )
