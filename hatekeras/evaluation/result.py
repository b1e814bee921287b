"""What scoring one text gives."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Result:
    """One text's scores. A text that cannot be scored has `error`, and None for the rest.

    Attributes:
        label: The likeliest class.
        hate_score: The probability of the hateful classes together.
        scores: Each class's probability, by name.
        error: Why the text was not scored.
    """

    label: str | None = None
    hate_score: float | None = None
    scores: dict[str, float] | None = None
    error: str | None = None


def set_apart(cells: dict[str, Any], ours: Container[str]) -> dict[str, Any]:
    """Renames each input column that has the name of one of ours to `input_<name>`."""
    renamed = {}
    for name, value in cells.items():
        if name in ours:
            while name in cells:
                name = f"input_{name}"
        renamed[name] = value
    return renamed
