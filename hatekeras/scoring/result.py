"""The result of scoring one text."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY
from hatekeras.scoring.explanation import Explanation
from hatekeras.tasks import Task


@dataclass(frozen=True)
class Result:
    """One text's scores. A text that cannot be scored has `error`, and None for the rest.

    Attributes:
        label: The likeliest class.
        hate_score: The probability of the hateful classes together.
        scores: Each class's probability, by name.
        unreadable: Whether the text is in a script or language that the model has not learnt.
        decision: `allow`, `review` or `block`, from a calibrated model.
        attributes: Each attribute's probability, by name, from a model that has some.
        decided_by: What such a model held the text for: `hate`, an attribute or `unreadable`.
        language: The ISO 639 code of most of the text, or `und`, from a model that detects it.
        explanation: The words behind the score, if they were asked for.
        error: Why the text was not scored.
    """

    label: str | None = None
    hate_score: float | None = None
    scores: dict[str, float] | None = None
    unreadable: bool | None = None
    decision: str | None = None
    explanation: Explanation | None = None
    error: str | None = None
    attributes: dict[str, float] | None = None
    decided_by: str | None = None
    language: str | None = None

    def score(self, attribute: str | None = None) -> float:
        """Returns an attribute's probability, or for None the hate score."""
        return (self.attributes or {})[attribute] if attribute else self.hate_score or 0.0

    def log_odds(self, hateful: Container[str], attribute: str | None = None) -> float:
        if attribute:
            share = self.score(attribute)
            return math.log((share + LEAST_PROBABILITY) / (1 - share + LEAST_PROBABILITY))
        # Sum each side separately: `1 - hate_score` has no float32 precision left near 1.
        sides = [LEAST_PROBABILITY, LEAST_PROBABILITY]
        for name, probability in (self.scores or {}).items():
            sides[name in hateful] += probability
        return math.log(sides[1] / sides[0])

    def as_json(self) -> dict[str, Any]:
        fields = vars(self) | {"explanation": self.explanation and self.explanation.as_json()}
        optional = ("decision", "explanation", "error", "attributes", "decided_by", "language")
        return {name: v for name, v in fields.items() if v is not None or name not in optional}


def result_from(row: Mapping[str, Any], task: Task) -> Result:
    """Reads the SavedModel's outputs for one text."""
    return Result(
        label=row["label"],
        hate_score=row["hate_score"],
        scores=dict(zip(task.classes, row["probabilities"], strict=True)),
        unreadable=row.get("unreadable"),
        decision=row.get("decision"),
        attributes=dict(zip(task.attributes, row.get("attributes", ()), strict=True)) or None,
        decided_by=row.get("decided_by") or None,
        language=row.get("language"),
    )


def set_apart(cells: dict[str, Any], ours: Container[str]) -> dict[str, Any]:
    """Renames each input column whose name is in `ours` to `input_<name>`."""
    renamed = {}
    for name, value in cells.items():
        if name in ours:
            while name in cells:
                name = f"input_{name}"
        renamed[name] = value
    return renamed
