"""Labelled texts with their splits."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.duplicates import duplicate_key
from hatekeras.errors import HatekerasError, suggest
from hatekeras.tasks import Task

SPLITS = ("train", "validation", "calibration", "test")
# The label of a row that has only attributes.
UNLABELLED = -1
# A store needs this many verdicts on held comments, and as many spot checks, to be weighted.
MIN_FAIR_VERDICTS = 25


def sources_of(ids: Iterable[str]) -> NDArray[np.object_]:
    return np.array([row_id.rpartition(":")[0] for row_id in ids], dtype=object)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Rows of raw text. Cleaning belongs to a model, so it never happens here.

    Attributes:
        name: The dataset's name.
        task: The classes that `labels` index.
        ids: `<source>:<row>`, a stable name by which predictions are joined.
        texts: The raw texts.
        labels: Each row's class index.
        splits: Each row's split role, such as `train`.
        weights: For a store, how many comments each row stands for, in proportion. It is 0 where
            that is not known.
        groups: Each row's value in `--group-column`, such as its author, or "" if it has none.
        citation: Whom to credit.
        licence: The terms of use.
        caveats: What must be said beside any figure from this data.
        unsplit_sources: The user's files that mark no row as held out. Their roles are ours.
        attributes: For each attribute, each row's share from 0 to 1, or NaN for no label.
        kept_out: Named datasets whose texts must not be trained on, though some are in here.
        is_tested_on_dev: Whether the published dev split serves as the test split.
        is_coarse: Whether a label says only hateful or not, and stands for any class of its side.
    """

    name: str
    task: Task
    ids: NDArray[np.object_]
    texts: NDArray[np.object_]
    labels: NDArray[np.int64]
    splits: NDArray[np.object_]
    attributes: Mapping[str, NDArray[np.float32]] = field(default_factory=dict)
    weights: NDArray[np.int64] | None = None
    groups: NDArray[np.object_] | None = None
    citation: str = ""
    licence: str = ""
    caveats: tuple[str, ...] = ()
    unsplit_sources: tuple[str, ...] = ()
    kept_out: tuple[str, ...] = ()
    is_tested_on_dev: bool = False
    is_coarse: bool = False

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> Self:
        return replace(
            self,
            ids=self.ids[rows],
            texts=self.texts[rows],
            labels=self.labels[rows],
            splits=self.splits[rows],
            attributes={name: shares[rows] for name, shares in self.attributes.items()},
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def fair_weights(self) -> NDArray[np.int64] | None:
        """Returns the weights to measure with. Held comments alone would flatter any new model."""
        if self.weights is not None and not self.weights.all():
            raise HatekerasError(
                f"These verdicts of '{self.name}' cannot stand for all comments. Only a store's "
                f"validation and test splits can, once it has {MIN_FAIR_VERDICTS} verdicts on "
                "held comments and as many spot checks. Do more of those, or give other --data."
            )
        return self.weights

    def split(self, split: str) -> Self:
        rows = self.splits == split
        if not rows.any():
            raise HatekerasError(
                f"Dataset '{self.name}' has no {split!r} split. {suggest(split, set(self.splits))}"
            )
        return self.take(rows)

    def relabel(self, task: Task, renamed: Mapping[str, str]) -> Self:
        """Moves the rows to `task`, where each class has the name in `renamed`, or its own."""
        indices = [task.classes.index(renamed.get(name, name)) for name in self.task.classes]
        return replace(self, task=task, labels=np.array([*indices, UNLABELLED])[self.labels])

    def renamed(self, name: str) -> Self:
        """Gives the sources the names in `name`, where `+` joins several, if it has as many."""
        old, new = self.name.split("+"), name.split("+")
        if len(old) != len(new):
            return self
        names, parts = dict(zip(old, new, strict=True)), (i.rpartition(":") for i in self.ids)
        ids = [f"{names.get(source, source)}:{row}" for source, _, row in parts]
        return replace(self, name=name, ids=np.array(ids, dtype=object))

    @cached_property
    def duplicate_keys(self) -> list[str]:
        return [duplicate_key(text) for text in self.texts]

    @property
    def group_keys(self) -> list[str]:
        """What rows share if they must stay in one split: their group, or else their text."""
        if self.groups is None:
            return self.duplicate_keys
        pairs = zip(self.groups, self.duplicate_keys, strict=True)
        return [f"group {group}" if group else f"text {key}" for group, key in pairs]

    @property
    def is_hateful(self) -> NDArray[np.bool_]:
        return np.isin(self.labels, self.task.hateful_indices)

    def attribute(self, name: str) -> NDArray[np.float32]:
        return self.attributes.get(name, np.full(len(self), np.nan, np.float32))

    def class_counts(self) -> NDArray[np.int64]:
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.task.classes))

    @property
    def labelled(self) -> Self:
        """The rows that have a class."""
        return self.take(self.labels >= 0) if UNLABELLED in self.labels else self

    @property
    def attribute_labels(self) -> NDArray[np.float32]:
        """`(rows, attributes)` shares, in the order of the task's attributes."""
        columns = [self.attribute(name) for name in self.task.attributes]
        return np.array(columns, np.float32).reshape(len(columns), len(self)).T

    @property
    def has_attribute(self) -> NDArray[np.bool_]:
        positive = (shares >= 0.5 for shares in self.attributes.values())
        return np.any([np.zeros(len(self), bool), *positive], axis=0)

    @property
    def strata(self) -> NDArray[np.int64]:
        """The groups to keep in proportion: each class, and other rows by their attributes."""
        return np.where(self.labels >= 0, self.labels, len(self.task.classes) + self.has_attribute)

    def fingerprint(self) -> str:
        """Returns a digest that changes with any id, text, label, split or class name."""
        digest = hashlib.sha256(json.dumps(self.task.classes).encode())
        for row in zip(self.ids, self.texts, self.labels.tolist(), self.splits, strict=True):
            digest.update(json.dumps(row).encode())
        return digest.hexdigest()


def group_name(value: Any) -> str:
    """Returns a cell's value as a name in `Corpus.groups`."""
    # In a DataFrame, one gap turns a column of whole numbers into floats.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def class_weights(counts: NDArray[np.int64], power: float) -> NDArray[np.float32]:
    """Returns `n / (k * n_c)` raised to `power`, scaled so that the mean row weighs 1."""
    weights = (max(counts.sum(), 1) / (len(counts) * np.maximum(counts, 1))) ** power
    return (weights / np.average(weights, weights=counts if counts.any() else None)).astype(
        np.float32
    )
