"""A model's probabilities for the rows of one split."""

import csv
import io
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.inert import csv_text
from hatekeras.tasks import Task

OUT_OF_FOLD = "out_of_fold"


@dataclass(frozen=True, eq=False)
class Predictions:
    """Probabilities (rows, classes) beside each row's id and true label. Holds no text.

    Attributes:
        role: A split role, or `OUT_OF_FOLD` for training rows scored by a model that lacked them.
        seen: Whether the model was trained on the row's text, as it may be on a duplicate.
        threshold: If given, the hate score from which the answer is a hateful class.
    """

    task: Task
    role: str
    ids: NDArray[np.object_]
    labels: NDArray[np.int64]
    probabilities: NDArray[np.float32]
    seen: NDArray[np.bool_]
    threshold: float | None = None

    @classmethod
    def of_split(
        cls, split: Corpus, probabilities: NDArray[np.float32], seen: Container[str] = ()
    ) -> Self:
        """Pairs rows with their scores. `seen` holds the training texts' duplicate keys."""
        flags = np.array([key in seen for key in split.duplicate_keys])
        return cls(split.task, split.roles[0], split.ids, split.labels, probabilities, flags)

    @classmethod
    def from_csv(cls, content: str, task: Task, role: str) -> Self:
        _, *rows = csv.reader(io.StringIO(content, newline=""))
        table = np.array(rows, dtype=object)
        indices = {csv_text(name): index for index, name in enumerate(task.classes)}
        labels = np.array([indices[label] for label in table[:, 1]])
        probabilities = table[:, 2:-1].astype(np.float32)
        return cls(task, role, table[:, 0], labels, probabilities, table[:, -1] == "1")

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | list[int]) -> Self:
        columns = ("ids", "labels", "probabilities", "seen")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @property
    def hate_scores(self) -> NDArray[np.float32]:
        return self.probabilities[:, self.task.hateful_indices].sum(axis=1)

    @property
    def is_hateful(self) -> NDArray[np.bool_]:
        return np.isin(self.labels, self.task.hateful_indices)

    @property
    def predicted(self) -> NDArray[np.int64]:
        if self.threshold is None:
            return self.probabilities.argmax(axis=1)
        is_hateful = np.isin(self.task.classes, self.task.hateful)
        on_side = is_hateful == (self.hate_scores >= self.threshold)[:, None]
        return np.where(on_side, self.probabilities, -1).argmax(axis=1)

    def write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            scores = (f"score_{name}" for name in self.task.classes)
            writer.writerow(["id", "label", *scores, "seen"])
            for index, row_id in enumerate(self.ids):
                label = csv_text(self.task.classes[self.labels[index]])
                writer.writerow([row_id, label, *self.probabilities[index], int(self.seen[index])])
