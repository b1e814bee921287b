"""Defines `Corpus`, the in-memory dataset of texts, labels and splits."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.duplicates import duplicate_key
from hatekeras.errors import HatekerasError, suggest
from hatekeras.tasks import Task

SPLITS = ("train", "validation", "calibration", "test")
# A row that has attribute labels but no class gets this class index.
UNLABELLED = -1
# Moderators' verdicts are a biased sample of a site's comments, so evaluation reweights them. That
# needs at least this many verdicts on comments that the model held for review, and as many on spot
# checks (random samples of the other comments).
MIN_FAIR_VERDICTS = 25


def sources_of(ids: Iterable[str]) -> NDArray[np.object_]:
    """Returns the name of the dataset or file in each `<source>:<row>` id."""
    return np.array([row_id.rpartition(":")[0] for row_id in ids], dtype=object)


@dataclass(frozen=True, eq=False)
class Corpus:
    """A labelled dataset of raw texts. Cleaning is part of each model, so none is applied here.

    Attributes:
        name: The dataset's name.
        task: The classes that `labels` index.
        ids: `<source>:<row>`, a stable name by which predictions are joined.
        texts: The raw texts.
        labels: Each row's class index.
        splits: Each row's split, such as `train`.
        weights: Sampling weights, which only a review store's rows have. Each is proportional to
            the number of comments that the row represents, or 0 if that is unknown.
        groups: Each row's value in `--group-column`, such as its author, or "" if it has none.
        citation: The paper or the authors to credit.
        licence: The terms of use.
        caveats: Notes that must be shown with any metric from this data.
        unsplit_sources: The user's files that have no validation or test rows of their own, so that
            hatekeras assigns their splits.
        attributes: For each attribute, such as `insult`, the share of raters (0 to 1) who said that
            each row has it, or NaN where the row was not rated.
        kept_out: Named datasets that overlap this one, and whose texts must not be trained on.
        is_tested_on_dev: Whether the published dev split serves as the test split.
        is_coarse: Whether the labels say only hateful or not, although the task has more classes. A
            hateful label then stands for any hateful class, and a harmless one for any other.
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
        """Returns the sampling weights for evaluation, or None if the rows need none.

        Moderators mostly label the comments that the live model sent to review, so their verdicts
        must be reweighted to represent all comments. This raises an error if a row's weight is
        unknown.
        """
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
        """Returns the rows labelled for `task`. `renamed` maps the class names that change."""
        indices = [task.classes.index(renamed.get(name, name)) for name in self.task.classes]
        # UNLABELLED is -1, so it indexes the last entry and stays UNLABELLED.
        return replace(self, task=task, labels=np.array([*indices, UNLABELLED])[self.labels])

    def renamed(self, name: str) -> Self:
        """Renames the corpus, and the `<source>` part of each row's `<source>:<row>` id.

        A combined corpus is named like `a+b`, and its sources are renamed in that order. Nothing
        changes if `name` has a different number of sources.
        """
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
        """A key for each row, such that rows with equal keys must be in the same split.

        The key is the row's group, such as its author, or else its normalised text.
        """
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
        """The attribute labels as a `(rows, attributes)` matrix, in the task's order."""
        columns = [self.attribute(name) for name in self.task.attributes]
        return np.array(columns, np.float32).reshape(len(columns), len(self)).T

    @property
    def has_attribute(self) -> NDArray[np.bool_]:
        positive = (shares >= 0.5 for shares in self.attributes.values())
        return np.any([np.zeros(len(self), bool), *positive], axis=0)

    @property
    def strata(self) -> NDArray[np.int64]:
        """Each row's stratum for stratified sampling.

        The stratum is the row's class. Rows without a class form two more strata: those with a
        positive attribute and those with none.
        """
        return np.where(self.labels >= 0, self.labels, len(self.task.classes) + self.has_attribute)

    def fingerprint(self) -> str:
        """Returns a digest that changes with any id, text, label, split or class name."""
        digest = hashlib.sha256(json.dumps(self.task.classes).encode())
        for row in zip(self.ids, self.texts, self.labels.tolist(), self.splits, strict=True):
            digest.update(json.dumps(row).encode())
        return digest.hexdigest()


def class_weights(counts: NDArray[np.int64], power: float) -> NDArray[np.float32]:
    """Returns a loss weight for each class, scaled so that the mean weight of a row is 1.

    The weights are scikit-learn's "balanced" ones, `rows / (classes * count)`, raised to `power`.
    """
    weights = (max(counts.sum(), 1) / (len(counts) * np.maximum(counts, 1))) ** power
    return (weights / np.average(weights, weights=counts if counts.any() else None)).astype(
        np.float32
    )
