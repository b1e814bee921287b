"""A model's probabilities for the rows of one split."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.inert import csv_text
from hatekeras.tasks import Task


@dataclass(frozen=True, eq=False)
class Predictions:
    """Probabilities (rows, classes) beside each row's id and true label. Holds no text."""

    task: Task
    role: str
    ids: NDArray[np.object_]
    labels: NDArray[np.int64]
    probabilities: NDArray[np.float32]

    @classmethod
    def of_split(cls, split: Corpus, probabilities: NDArray[np.float32]) -> Self:
        return cls(split.task, split.roles[0], split.ids, split.labels, probabilities)

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> Self:
        return replace(
            self,
            ids=self.ids[rows],
            labels=self.labels[rows],
            probabilities=self.probabilities[rows],
        )

    @property
    def predicted(self) -> NDArray[np.int64]:
        return self.probabilities.argmax(axis=1)

    def write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["id", "label", *(f"score_{name}" for name in self.task.classes)])
            for row_id, label, row in zip(self.ids, self.labels, self.probabilities, strict=True):
                writer.writerow([row_id, csv_text(self.task.classes[label]), *row])
