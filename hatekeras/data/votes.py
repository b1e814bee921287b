"""Turns a column of raters' labels into each row's class and attribute shares.

A *share* is the fraction of a row's raters who chose a label, from 0 to 1.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.data import labels
from hatekeras.data.labels import HATE, Meaning, attribute_name, class_key, meaning
from hatekeras.errors import HatekerasError, quoted
from hatekeras.limits import MAX_CLASSES

# A `RaterLabels` lists the labels that one rater gave to one row.
RaterLabels = tuple[str, ...]
Shares = NDArray[np.float64]
# A row that has no class gets one of these placeholders, which says why. Real class names are
# lower-cased, so the capital letters prevent a clash.
NO_LABEL, TIE = "Having no label", "A tie between raters"
# A column with only these marks is a checkbox, in which an empty cell means no.
_TICKS = {"x", "✓", "✔"}
_MAX_STRAY_SHARE = 0.05
_JOINED = re.compile(r"\s*[,;|#]\s*")


class RowClasses(NamedTuple):
    """The class of each row, and how the classes were derived.

    Attributes:
        hateful: The hateful classes, or None if they are to be inferred from their names.
        classes: Each row's class name, or `NO_LABEL` or `TIE`.
        rule: A phrase for the log, such as "by the raters' majority".
    """

    classes: list[str]
    rule: str = ""
    hateful: tuple[str, ...] | None = None


class LabelColumn:
    """A column of labels, with their spellings normalised.

    Attributes:
        rows: For each row, the labels that each of its raters gave.
        labels: The distinct labels in the column.
    """

    def __init__(self, name: str, rows: list[list[RaterLabels]]) -> None:
        self.name, self.rows = name, rows
        if any(len(set(answer)) < len(answer) for row in rows for answer in row):
            # One rater would not repeat a label, so a list such as [1, 1, 0] has a vote from each
            # rater.
            self.rows = [[(label,) for answer in row for label in answer] for row in rows]
        seen = self._labels()
        if seen and seen <= _TICKS:
            self.rows = [[("1" if any(row) else "0",)] for row in self.rows]
        seen = self._labels()
        joined = {label: tuple(filter(None, _JOINED.split(label))) for label in seen}
        # The cell "hate, insult" is split into two labels only if one of them also occurs alone.
        if any(len(parts) > 1 and not seen.isdisjoint(parts) for parts in joined.values()):
            self._rename(joined)
        if meaning(name) and {"-1", "0"} <= seen and all(-1 <= labels.number(n) <= 1 for n in seen):
            # Jigsaw's test labels use -1 for rows that were not rated.
            self.rows = [[answer for answer in row if answer != ("-1",)] for row in self.rows]
        self._rename({label: (name,) for label, name in labels.spellings(self._counts()).items()})
        self.labels = self._labels()

    def _counts(self) -> Counter[str]:
        return Counter(label for row in self.rows for answer in row for label in answer)

    def _labels(self) -> set[str]:
        return set(self._counts())

    def _rename(self, new: dict[str, RaterLabels]) -> None:
        if any(names != (old,) for old, names in new.items()):
            self.rows = [[sum((new[n] for n in answer), ()) for answer in row] for row in self.rows]

    @cached_property
    def numbers(self) -> Shares | None:
        """Each row's mean rating, or NaN if it has none. None if the column is not numeric."""
        values = {label: labels.number(label) for label in self.labels}
        if not values or np.isnan(list(values.values())).any() or self.is_multi_label:
            return None
        rows = ([values[label] for answer in row for label in answer] for row in self.rows)
        return np.array([sum(row) / len(row) if row else np.nan for row in rows])

    @cached_property
    def is_yes_or_no(self) -> bool:
        """Whether every label is a yes, a no or a share from 0 to 1."""
        return self.numbers is not None and all(0 <= labels.number(n) <= 1 for n in self.labels)

    @cached_property
    def is_multi_label(self) -> bool:
        """Whether raters could choose several labels, or choose none to mean a harmless text."""
        sizes = {len(answer) for row in self.rows for answer in row}
        are_all_bad = all(meaning(label) in (*HATE, Meaning.OFFENSIVE) for label in self.labels)
        return max(sizes, default=0) > 1 or (sizes == {0, 1} and are_all_bad)

    def refuse_stray_values(self, *, is_attribute: bool) -> None:
        """Raises if a column of numbers from 0 to 1 has a few other values, such as typos.

        Those values would otherwise make the whole column be read as class names.
        """
        counts = self._counts()
        values = {label: labels.number(label) for label in counts}
        strays = sorted(label for label, value in values.items() if not 0 <= value <= 1)
        is_few = sum(map(counts.__getitem__, strays)) <= max(1, _MAX_STRAY_SHARE * counts.total())
        has_shares = any(0 < value < 1 for value in values.values())
        # A column with fractions is clearly soft labels, so any other value is a mistake. In a
        # column of only 0 and 1, another value may be a third class or a vote count, so it is a
        # mistake only if the column is an attribute and the value is not a number.
        is_odd = has_shares or (is_attribute and any(np.isnan(values[n]) for n in strays))
        if strays and is_few and is_odd and len(strays) < len(counts):
            raise HatekerasError(
                f"The column {self.name!r} holds numbers from 0 to 1, but also "
                f"{quoted(strays[:3])}. Mend those cells, or empty them."
            )

    def are_votes_of(self, total: Self) -> bool:
        """Whether this column could count yes votes, out of the number of raters in `total`."""
        votes, cast = self.numbers, total.numbers
        if votes is None or cast is None or self.is_yes_or_no:
            return False
        return not (votes > cast).any() and not (votes < 0).any()

    def shares(self) -> dict[str, Shares]:
        """Converts the column to attributes, each with a soft label from 0 to 1 for every row.

        A yes/no column gives one attribute. Any other gives one for each label that is not
        harmless.
        """
        self.refuse_stray_values(is_attribute=True)
        if self.is_yes_or_no and self.numbers is not None:
            return {attribute_name(self.name): self.numbers}
        if len(self.labels) > MAX_CLASSES:
            raise too_many_classes(self)
        named = (label for label in sorted(self.labels) if not labels.is_harmless(label))
        # A number alone is a poor name for an attribute, so it gets the column's name as a prefix.
        prefix = "" if self.numbers is None else f"{self.name}_"
        return {attribute_name(prefix + label): self.share_of({label}) for label in named}

    def share_of(self, chosen: set[str]) -> Shares:
        """Returns the share of each row's raters who gave any of the `chosen` labels."""
        # In a multi-label column, an empty answer means harmless. But if the column has its own
        # label for harmless texts, an empty answer means that the text was not rated.
        counts_empty = self.is_multi_label and not any(map(labels.is_harmless, self.labels))
        rows = (
            [not chosen.isdisjoint(answer) for answer in row if answer or counts_empty]
            for row in self.rows
        )
        return np.array([sum(row) / len(row) if row else np.nan for row in rows])


def read_classes(column: LabelColumn, hateful: Sequence[str]) -> RowClasses:
    """Reads each row's class from one column. `hateful` has the values of `--hateful`."""
    if column.is_multi_label:
        return _read_multi_label(column, hateful)
    column.refuse_stray_values(is_attribute=False)
    if column.numbers is not None and any(labels.number(n) % 1 for n in column.labels):
        if column.is_yes_or_no:
            return read_shares(column.numbers, column.name, "as shares, with 0.5 or more as a yes")
        if len(column.labels) > 10:
            raise too_many_classes(column)
    votes = [Counter(label for answer in row for label in answer) for row in column.rows]
    has_raters = any(row.total() > 1 for row in votes)
    rule = "by the raters' majority" if has_raters else ""
    return RowClasses(list(map(majority, votes)), rule)


def read_shares(shares: Shares, name: str, rule: str) -> RowClasses:
    """Turns soft labels into two classes, with 0.5 or more as the positive class.

    The positive class is hateful only if the column's `name` means hateful or offensive.
    """
    is_known = meaning(name) in (*HATE, Meaning.OFFENSIVE)
    yes, no = ("hateful", "not_hateful") if is_known else ("1", "0")
    classes = [NO_LABEL if np.isnan(share) else yes if share >= 0.5 else no for share in shares]
    return RowClasses(classes, rule, (yes,) if is_known else ())


def read_counts(columns: Sequence[LabelColumn]) -> RowClasses:
    """Reads a column of vote counts for each class, and gives each row the class with the most."""
    names = [str(labels.class_name(column.name)) for column in columns]
    counts = np.nan_to_num(np.array([column.numbers for column in columns]).T)
    # A Counter's unary plus drops the classes with no votes, so a row without votes has no label.
    votes = (+Counter(dict(zip(names, row, strict=True))) for row in counts.tolist())
    return RowClasses(list(map(majority, votes)), "as each class's votes, of which the most win")


def read_votes_of_total(votes: LabelColumn, total: LabelColumn) -> RowClasses:
    if votes.numbers is None or total.numbers is None or (votes.numbers > total.numbers).any():
        raise HatekerasError(
            f"The column {votes.name!r} does not count votes out of {total.name!r}. Give "
            "--label-column only the column of labels."
        )
    shares = votes.numbers / np.where(total.numbers > 0, total.numbers, np.nan)
    return read_shares(shares, votes.name, "as votes of a total, with half or more as a yes")


def majority(votes: Counter[str]) -> str:
    leaders = votes.most_common(2)
    if len(leaders) == 2 and leaders[0][1] == leaders[1][1]:
        return TIE
    return leaders[0][0] if leaders else NO_LABEL


def _read_multi_label(column: LabelColumn, hateful: Sequence[str]) -> RowClasses:
    """Makes a row hateful if at least half of its raters chose a hateful label."""
    asked = {class_key(part) for value in hateful for part in (value, *value.split(","))}
    chosen = {label for label in column.labels if class_key(label) in asked}
    chosen = chosen or {label for label in column.labels if meaning(label) in HATE}
    if not chosen:
        raise HatekerasError(
            f"A row of the column {column.name!r} may have several of the labels "
            f"{quoted(sorted(column.labels))}. Name each that is hateful with --hateful."
        )
    rule = f"as sets, which are hateful with {quoted(sorted(chosen))}"
    return read_shares(column.share_of(chosen), "hate", rule)


def too_many_classes(column: LabelColumn) -> HatekerasError:
    return HatekerasError(
        f"The column {column.name!r} has {len(column.labels):,} different values, such as "
        f"{quoted(sorted(column.labels)[:3])}. They are neither shares from 0 to 1 nor within the "
        f"limit of {MAX_CLASSES} classes and 10 grades. Name the column of labels with "
        "--label-column, or turn scores into classes first."
    )
