"""What scoring one text gives."""

from dataclasses import dataclass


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
