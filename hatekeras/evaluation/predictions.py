"""A model's probabilities for the rows of one split."""

import csv
import io
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.files.escaping import csv_text
from hatekeras.tasks import Task

OUT_OF_FOLD = "out_of_fold"


@dataclass(frozen=True, eq=False)
class Predictions:
    """Probabilities (rows, classes) beside each row's id and true label. Holds no text.

    Attributes:
        split: A split's name, or `OUT_OF_FOLD` for training rows scored while they were held out.
        seen: Whether the row's text, or a duplicate of it, was in the training data.
        threshold: If given, the hate score at or above which a hateful class is predicted.
        unreadable: Whether the row's script is unknown to the model. None for runs of format 1.
        answers: The class indices that an export predicted. If given, they override `threshold`.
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

    @classmethod
    def of_split(
        cls, rows: Corpus, probabilities: NDArray[np.float32], seen: Container[str] = ()
    ) -> Self:
        """Pairs rows with their scores. `seen` holds the training texts' duplicate keys."""
        flags = np.array([key in seen for key in rows.duplicate_keys])
        return cls(rows.task, rows.splits[0], rows.ids, rows.labels, probabilities, flags)

    @classmethod
    def from_csv(cls, content: str, task: Task, split: str) -> Self:
        header, *rows = csv.reader(io.StringIO(content, newline=""))
        table = np.array(rows, dtype=object)
        indices = {csv_text(name): index for index, name in enumerate(task.classes)}
        labels = np.array([indices[label] for label in table[:, 1]])
        end = 2 + len(task.classes)
        probabilities = table[:, 2:end].astype(np.float32)
        flags = {name: table[:, header.index(name)] == "1" for name in header[end:]}
        ids, unreadable = table[:, 0], flags.get("unreadable")
        return cls(task, split, ids, labels, probabilities, flags["seen"], unreadable=unreadable)

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | list[int]) -> Self:
        columns = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        taken: dict[str, Any] = {name: column[rows] for name, column in columns.items()}
        return replace(self, **taken)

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
        return np.bincount(self.labels * size + self.predicted, minlength=size**2).reshape(size, -1)

    def write_csv(self, path: Path) -> None:
        flags = {"seen": self.seen}
        if self.unreadable is not None:
            flags["unreadable"] = self.unreadable
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            scores = (f"score_{name}" for name in self.task.classes)
            writer.writerow(["id", "label", *scores, *flags])
            for index, row_id in enumerate(self.ids):
                label = csv_text(self.task.classes[self.labels[index]])
                marks = (int(column[index]) for column in flags.values())
                writer.writerow([row_id, label, *self.probabilities[index], *marks])


def best_threshold(predictions: Predictions) -> float:
    """Returns the threshold with the best macro-F1 of hateful against not. Ties go towards 0.5."""
    scores, rows = np.unique(predictions.hate_scores, return_inverse=True)
    is_hateful = predictions.is_hateful
    if len(scores) < 2:
        return 0.5
    # The hateful and the harmless rows at or below each distinct score but the highest.
    missed, passed = (np.cumsum(np.bincount(rows, kind))[:-1] for kind in (is_hateful, ~is_hateful))
    caught = is_hateful.sum() - missed
    wrong = missed + (~is_hateful).sum() - passed
    f1 = sum(right / np.maximum(2 * right + wrong, 1) for right in (caught, passed))
    between = (scores[:-1].astype(float) + scores[1:]) / 2
    return float(between[np.lexsort((np.abs(between - 0.5), -np.round(f1, 12)))[0]])
