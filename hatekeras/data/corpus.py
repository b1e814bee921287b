"""Labelled texts with their split roles."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hatekeras.errors import HatekerasError, suggest
from hatekeras.tasks import Task


@dataclass(frozen=True, eq=False)
class Corpus:
    """Rows of raw text. Cleaning belongs to a model, so it never happens here.

    Attributes:
        name: The dataset's name.
        task: The classes that `labels` index.
        ids: A stable name for each row, by which predictions are joined.
        texts: The raw texts.
        labels: Each row's class index.
        roles: Each row's split role, such as `train`.
        citation: Whom to credit.
        licence: The terms of use.
        caveats: What must be said beside any figure from this data.
    """

    name: str
    task: Task
    ids: NDArray[np.object_]
    texts: NDArray[np.object_]
    labels: NDArray[np.int64]
    roles: NDArray[np.object_]
    citation: str = ""
    licence: str = ""
    caveats: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> Self:
        return replace(
            self,
            ids=self.ids[rows],
            texts=self.texts[rows],
            labels=self.labels[rows],
            roles=self.roles[rows],
        )

    def split(self, role: str) -> Self:
        rows = self.roles == role
        if not rows.any():
            raise HatekerasError(
                f"Dataset '{self.name}' has no {role!r} split. {suggest(role, set(self.roles))}"
            )
        return self.take(rows)

    def class_counts(self) -> NDArray[np.int64]:
        return np.bincount(self.labels, minlength=len(self.task.classes))

    def fingerprint(self) -> str:
        """Returns a digest that changes with any id, text, label, role or class name."""
        digest = hashlib.sha256(json.dumps(self.task.classes).encode())
        for row in zip(self.ids, self.texts, self.labels.tolist(), self.roles, strict=True):
            digest.update(json.dumps(row).encode())
        return digest.hexdigest()
