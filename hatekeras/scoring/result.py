"""The result of scoring one text."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from hatekeras.evaluation.calibration.temperature import LEAST_PROBABILITY
from hatekeras.scoring.explanation import Explanation


@dataclass(frozen=True)
class Result:
    """One text's scores. A text that cannot be scored has `error`, and None for the rest.

    Attributes:
        label: The likeliest class.
        hate_score: The probability of the hateful classes together.
        scores: Each class's probability, by name.
        unreadable: Whether the text is in a script that the model was not trained on.
        decision: `allow`, `review` or `block`, from a calibrated model.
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

    def log_odds(self, hateful: Container[str]) -> float:
        # Sum each side separately: `1 - hate_score` has no float32 precision left near 1.
        sides = [LEAST_PROBABILITY, LEAST_PROBABILITY]
        for name, probability in (self.scores or {}).items():
            sides[name in hateful] += probability
        return math.log(sides[1] / sides[0])

    def as_json(self) -> dict[str, Any]:
        fields = vars(self) | {"explanation": self.explanation and asdict(self.explanation)}
        optional = ("decision", "explanation", "error")
        return {name: v for name, v in fields.items() if v is not None or name not in optional}


def result_from(row: Mapping[str, Any], classes: Sequence[str]) -> Result:
    """Reads the SavedModel's outputs for one text."""
    scores = dict(zip(classes, row["probabilities"], strict=True))
    return Result(
        row["label"], row["hate_score"], scores, row.get("unreadable"), row.get("decision")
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
