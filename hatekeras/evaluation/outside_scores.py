"""Reads the scores of systems that are not hatekeras models, and matches them to labelled rows."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hatekeras.data import labels
from hatekeras.data.corpus import Corpus
from hatekeras.data.ids import id_text
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.auc import Floats
from hatekeras.evaluation.score_matching import is_key_name, look_up, match_scores
from hatekeras.evaluation.source_tables import WholeTable, is_own_table, positions, read_whole
from hatekeras.files.tables import columns
from hatekeras.files.tables.columns import LABEL, TEXT, ColumnRole
from hatekeras.files.tables.table import DataOptions, Row, Table, TableOptions, as_text

logger = logging.getLogger(__name__)

_SCORE = ColumnRole(
    "score",
    (
        frozenset({"hatescore"}),
        frozenset({"score", "scores", "probability", "proba", "prob"}),
        frozenset({"prediction", "predictions"}),
    ),
)


class Matched(NamedTuple):
    """An outside system's score for each labelled row, or NaN where it has none.

    `key` says how scores were matched to rows, such as by "text" or by "order".
    """

    scores: Floats
    key: str


@dataclass(frozen=True)
class OutsideScores:
    """The user's settings for reading the scores of other systems, such as a commercial API.

    Attributes:
        tables: Each system's table of scores, or its list of them, by the system's name.
        score_columns: The columns of scores in those tables or, with no table, in the data.
        threshold: The lowest score that counts as a yes. None means 0.5, for scores from 0 to 1.
        needs_texts: Whether scores must be matched to rows by text. With several datasets, matching
            by id or by order would be ambiguous.
    """

    tables: Mapping[str, str | list[Any]]
    score_columns: Sequence[str]
    threshold: float | None
    options: DataOptions
    needs_texts: bool = False

    @property
    def yes_from(self) -> float:
        return 0.5 if self.threshold is None else self.threshold

    def of_rows(self, rows: Corpus, source: str) -> dict[str, Matched]:
        """Returns each system's scores for `rows`, which came from `source`."""
        data = read_whole(source, self.options) if is_own_table(source) else None
        found = {}
        for name, (whole, column) in self._systems(data, source).items():
            scores = _numbers(whole, column)
            if whole is data:
                scores, key = scores[positions(rows)], "row"
            else:
                scores, key = self._matched(name, scores, whole, column, rows, data)
            if np.isnan(scores).all():
                raise HatekerasError(
                    f"'{name}' has no score for any of the {len(rows):,} rows of '{rows.name}' "
                    f"that are compared. Scores were matched by {key}. Check --split, and that "
                    "both have the same rows."
                )
            if self.threshold is None and ((scores < 0) | (scores > 1)).any():
                raise HatekerasError(
                    f"The scores of '{name}' run from {np.nanmin(scores):g} to "
                    f"{np.nanmax(scores):g}, so they are not probabilities. Give the lowest score "
                    "that counts as hateful with --score-threshold."
                )
            found[name] = Matched(scores, key)
            logger.info("%s: scores in %r, matched to %s by %s", name, column, rows.name, key)
        return found

    @cached_property
    def _read_tables(self) -> dict[str, WholeTable]:
        # The table reader recognises a header row by the name of its text column. A table of scores
        # may have no texts, so the names of score and id columns are accepted too.
        names = (*self.options.text_column, *self.score_columns)
        options = TableOptions((*names, *sorted(TEXT.names | _SCORE.names | {"id"})))
        return {
            name: read_whole(given, options) if isinstance(given, str) else _as_table(name, given)
            for name, given in self.tables.items()
        }

    def _systems(self, data: WholeTable | None, source: str) -> dict[str, tuple[WholeTable, str]]:
        """Returns each system's table and column, by the system's name."""
        if not self.tables:
            if data is None:
                raise HatekerasError(
                    f"--score-column alone needs --data to be one table of your own, and {source} "
                    "is not. Give a table of texts and scores with --scores."
                )
            return {name: (data, name) for name in self._columns_of_data(data.table)}
        systems, unused = {}, set(self.score_columns)
        for name, whole in self._read_tables.items():
            named = {c: columns.named_column(whole.table, _SCORE, c) for c in self.score_columns}
            unused -= {asked for asked, column in named.items() if column}
            found = [column for column in named.values() if column]
            for column in found or [self._usual_column(whole.table)]:
                systems[f"{name} {column}" if len(found) > 1 else name] = (whole, column)
        if unused:
            known = (name for whole in self._read_tables.values() for name in whole.table.columns)
            raise HatekerasError(
                f"No table of --scores has the column {quoted(sorted(unused))}. Give "
                f"--score-column one of {quoted(dict.fromkeys(known))}."
            )
        return systems

    def _columns_of_data(self, table: Table) -> list[str]:
        found = [str(columns.find_column(table, _SCORE, [name])) for name in self.score_columns]
        label = columns.find_column(table, LABEL, self.options.label_column[:1])
        if label in found and not self.options.attribute_column:
            raise HatekerasError(
                f"The column {label!r} of {table.name} would be both the labels and the scores. "
                "Name the true labels with --label-column."
            )
        return found

    def _usual_column(self, table: Table) -> str:
        """Returns the column named like `score`, or else the only one besides texts and ids."""
        if usual := columns.usual_column(table, _SCORE, table.columns):
            return usual
        text_column = self._text_column(table)
        others = [name for name in table.columns if name != text_column and not is_key_name(name)]
        # A column named like `label` is not guessed to be the scores. It may contain the true
        # labels, and the system would then look perfect.
        if len(others) == 1 and columns.name_key(others[0]) not in LABEL.names:
            return others[0]
        raise HatekerasError(
            f"{table.name} has no column with a usual name for scores. Its columns are "
            f"{quoted(table.columns)}. Name one with --score-column, or call it 'score'."
        )

    def _text_column(self, table: Table) -> str | None:
        named = (columns.named_column(table, TEXT, name) for name in self.options.text_column)
        return next(filter(None, named), None) or columns.usual_column(table, TEXT, table.columns)

    def _matched(
        self,
        name: str,
        scores: Floats,
        whole: WholeTable,
        column: str,
        rows: Corpus,
        data: WholeTable | None,
    ) -> tuple[Floats, str]:
        """Returns the score of each of `rows`, and the key that matched them, such as "text"."""
        if text_column := self._text_column(whole.table):
            texts = list(map(_text_key, whole.column(text_column)))
            return look_up(list(map(_text_key, rows.texts)), texts, scores), "text"
        if data is None or self.needs_texts:
            raise HatekerasError(
                f"The scores of '{name}' have no texts, so they cannot be matched to the rows of "
                f"'{rows.name}'. Give a table with a column 'text' beside the scores."
            )
        named = (columns.named_column(whole.table, _SCORE, each) for each in self.score_columns)
        score_columns = {each.partition(".")[0] for each in filter(None, named)} | {column}
        data_column = columns.text_column(data.table, self.options.text_column, is_labelled=True)
        data_texts = data.column(data_column)
        return match_scores(name, scores, whole, score_columns, data, data_texts, rows)


def _as_table(name: str, scores: list[Any]) -> WholeTable:
    rows = [Row(number, {"score": score}) for number, score in enumerate(scores, start=1)]
    return WholeTable(Table(name, ["an array"], ["score"], iter(rows), "row"), rows)


def _text_key(value: Any) -> str:
    """Normalises a text for matching.

    Programs that save a table change its line ends and spaces, and turn the text 7 into 7.0.
    """
    return id_text(" ".join((columns.text_of(value) or "").split()))


def _numbers(whole: WholeTable, column: str) -> Floats:
    scores = []
    for row, value in zip(whole.rows, whole.column(column), strict=True):
        score = math.nan if row.fault else _number(value)
        if score is None:
            raise HatekerasError(
                f"{whole.table.name}: {whole.table.place(row)} has {quoted([value])} in the column "
                f"{column!r}, which is not a score. Mend that cell, or empty it."
            )
        scores.append(score)
    return np.array(scores)


def _number(value: Any) -> float | None:
    """Parses a score. An empty cell gives NaN, and any other non-finite value gives None."""
    if isinstance(value, dict | list):
        return None
    if (name := labels.class_name(value)) is None:
        return math.nan
    try:
        number = float(as_text(value) or "")
    except ValueError:
        # A spreadsheet may write 0,25 or 25%, and a system may answer yes or no.
        number = labels.number(name)
    return number if math.isfinite(number) else None
