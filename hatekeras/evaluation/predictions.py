"""A model's probabilities for the rows of one split."""

import csv
import io
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import UNLABELLED, Corpus
from hatekeras.files.escaping import csv_text
from hatekeras.tasks import HATEFUL_OR_NOT, Task

OUT_OF_FOLD = "out_of_fold"


@dataclass(frozen=True, eq=False)
class Predictions:
    """The `(rows, classes)` probabilities, with each row's id and true label but not its text.

    Attributes:
        split: A split's name, or `OUT_OF_FOLD` for training rows scored while they were held out.
        seen: Whether the row's text, or a duplicate of it, was in the training data.
        threshold: If given, the hate score at or above which a hateful class is predicted.
        unreadable: Whether the model cannot read the row's text. None for runs of format 1.
        answers: The class indices that an export predicted. If given, they override `threshold`.
        attribute_scores: `(rows, attributes)` probabilities, in the order of the task's attributes.
        attribute_labels: The attributes' soft labels (the share of raters who said yes), in the
            same shape. NaN means no label.
        decisions: Whether a calibrated export allowed, reviewed or blocked each row.
        is_coarse: Whether the labels say only hateful or not, though the task has more classes.
        weights: Sampling weights: how many comments each row stands for, if the rows are not a
            uniform sample.
    """

    task: Task
    split: str
    ids: NDArray[np.object_]
    labels: NDArray[np.int64]
    probabilities: NDArray[np.float32]
    seen: NDArray[np.bool_]
    threshold: float | None = None
    unreadable: NDArray[np.bool_] | None = None
    answers: NDArray[np.int64] | None = None
    attribute_scores: NDArray[np.float32] | None = None
    attribute_labels: NDArray[np.float32] | None = None
    is_coarse: bool = False
    decisions: NDArray[np.object_] | None = None
    weights: NDArray[np.int64] | None = None

    @classmethod
    def of_split(
        cls, rows: Corpus, probabilities: NDArray[np.float32], seen: Container[str] = ()
    ) -> Self:
        """Builds the predictions of `rows`. `probabilities` has class columns, then attributes.

        `seen` contains the `duplicate_key` of each training text.
        """
        flags = np.array([key in seen for key in rows.duplicate_keys])
        of_classes, of_attributes = np.hsplit(probabilities, [len(rows.task.classes)])
        found = cls(rows.task, rows.splits[0], rows.ids, rows.labels, of_classes, flags)
        return replace(
            found,
            attribute_scores=of_attributes,
            attribute_labels=rows.attribute_labels,
            is_coarse=rows.is_coarse,
        )

    @classmethod
    def from_csv(cls, content: str, task: Task, split: str, is_coarse: bool = False) -> Self:
        header, *rows = csv.reader(io.StringIO(content, newline=""))
        table = np.array(rows, dtype=object)
        indices = {name: index for index, name in _label_names(task, is_coarse).items()}
        labels = np.array([indices[label] for label in table[:, 1]])
        end = 2 + len(task.classes) + 2 * len(task.attributes)
        probabilities, of_attributes = np.hsplit(
            table[:, 2:end].astype(np.float32), [len(task.classes)]
        )
        flags = {name: table[:, header.index(name)] == "1" for name in header[end:]}
        return cls(
            task,
            split,
            table[:, 0],
            labels,
            probabilities,
            flags["seen"],
            unreadable=flags.get("unreadable"),
            attribute_scores=of_attributes[:, ::2],
            attribute_labels=of_attributes[:, 1::2],
            is_coarse=is_coarse,
        )

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | list[int]) -> Self:
        columns = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        taken: dict[str, Any] = {name: column[rows] for name, column in columns.items()}
        return replace(self, **taken)

    @property
    def represented(self) -> Self:
        """A copy in which each row is repeated as many times as its sampling weight.

        Plain metrics on the copy equal the weighted metrics. Do not compute confidence intervals
        from it: the repeats would make them too narrow.
        """
        if self.weights is None:
            return self
        return replace(self.take(np.repeat(np.arange(len(self.ids)), self.weights)), weights=None)

    @property
    def labelled(self) -> Self:
        """The rows that have a label, reduced to two classes if labels say only hateful or not."""
        rows = self.take(self.labels >= 0)
        return rows.hateful_or_not() if self.is_coarse else rows

    def hateful_or_not(self) -> Self:
        """Joins the classes into two. A row is predicted hateful if its predicted class is."""
        scores, is_flagged = self.hate_scores, np.isin(self.predicted, self.task.hateful_indices)
        return replace(
            self,
            task=HATEFUL_OR_NOT.with_attributes(self.task.attributes),
            labels=np.where(self.labels >= 0, self.is_hateful, UNLABELLED),
            probabilities=np.stack([1 - scores, scores], axis=1),
            answers=is_flagged.astype(int),
            is_coarse=False,
        )

    def attribute(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Returns one attribute's scores and soft labels."""
        assert self.attribute_scores is not None
        assert self.attribute_labels is not None
        index = self.task.attributes.index(name)
        return self.attribute_scores[:, index], self.attribute_labels[:, index]

    def truth(self, attribute: str | None) -> NDArray[np.floating]:
        """Returns the 0/1 labels of an attribute, or of hate if it is None. NaN means no label."""
        if attribute is None:
            return np.where(self.labels >= 0, self.is_hateful, np.nan)
        return np.floor(self.attribute(attribute)[1] + 0.5)

    @property
    def hate_scores(self) -> NDArray[np.float32]:
        return self.probabilities[:, self.task.hateful_indices].sum(axis=1)

    @property
    def is_hateful(self) -> NDArray[np.bool_]:
        return np.isin(self.labels, self.task.hateful_indices)

    @property
    def predicted(self) -> NDArray[np.int64]:
        if self.answers is not None:
            return self.answers
        if self.threshold is None:
            return self.probabilities.argmax(axis=1)
        is_hateful = np.isin(self.task.classes, self.task.hateful)
        on_side = is_hateful == (self.hate_scores >= self.threshold)[:, None]
        return np.where(on_side, self.probabilities, -1).argmax(axis=1)

    @property
    def confusion(self) -> NDArray[np.int64]:
        """The confusion matrix, with true classes as rows and predicted ones as columns."""
        size = len(self.task.classes)
        cells = (self.labels * size + self.predicted)[self.labels >= 0]
        return np.bincount(cells, minlength=size**2).reshape(size, -1)

    def write_csv(self, path: Path) -> None:
        flags = {"seen": self.seen}
        if self.unreadable is not None:
            flags["unreadable"] = self.unreadable
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            scores = (f"score_{name}" for name in self.task.classes)
            titles = (f"{kind}_{n}" for n in self.task.attributes for kind in ("attribute", "true"))
            writer.writerow(["id", "label", *scores, *titles, *flags])
            names = _label_names(self.task, self.is_coarse)
            attributes = [
                column for name in self.task.attributes for column in self.attribute(name)
            ]
            for index, row_id in enumerate(self.ids):
                numbers = [*self.probabilities[index], *(column[index] for column in attributes)]
                marks = (int(column[index]) for column in flags.values())
                writer.writerow([row_id, names[self.labels[index]], *numbers, *marks])


def _label_names(task: Task, is_coarse: bool) -> dict[int, str]:
    names = (
        zip(task.sides, HATEFUL_OR_NOT.classes, strict=True)
        if is_coarse
        else enumerate(task.classes)
    )
    return {index: csv_text(name) for index, name in names} | {UNLABELLED: ""}


def best_threshold(predictions: Predictions) -> float:
    """Returns the threshold with the best macro-F1 of hateful against not. Ties go towards 0.5."""
    predictions = predictions.labelled
    scores, rows = np.unique(predictions.hate_scores, return_inverse=True)
    is_hateful = predictions.is_hateful
    if len(scores) < 2:
        return 0.5
    # Try a threshold just above each distinct score except the highest. Cumulative sums count the
    # rows at or below it: hateful ones are `missed`, and harmless ones correctly `passed`.
    missed, passed = (np.cumsum(np.bincount(rows, kind))[:-1] for kind in (is_hateful, ~is_hateful))
    caught = is_hateful.sum() - missed
    wrong = missed + (~is_hateful).sum() - passed
    f1 = sum(right / np.maximum(2 * right + wrong, 1) for right in (caught, passed))
    between = (scores[:-1].astype(float) + scores[1:]) / 2
    return float(between[np.lexsort((np.abs(between - 0.5), -np.round(f1, 12)))[0]])
