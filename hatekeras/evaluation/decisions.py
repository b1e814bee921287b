"""How a calibrated model turns a hate score into a decision, and what to expect of each."""

from pydantic import BaseModel, ConfigDict

DECISIONS = ("allow", "review", "block")
# Keeps the logarithm finite where a probability has rounded to 0.
LEAST_PROBABILITY = 1e-12


class Goal(BaseModel):
    """Each field is the flag of `calibrate` with that name."""

    model_config = ConfigDict(frozen=True)

    precision: float | None = None
    recall: float | None = None
    review_budget: float | None = None
    hate_share: float | None = None


class Estimate(BaseModel):
    model_config = ConfigDict(frozen=True)

    value: float
    interval: tuple[float, float]


class Calibration(BaseModel):
    """docs/formats.md describes each field. With no `block_from`, nothing is blocked."""

    model_config = ConfigDict(frozen=True)

    temperature: float
    review_from: float
    block_from: float | None
    goal: Goal
    hate_share: float
    data: str
    n: int
    n_hateful: int
    calibration_error: dict[str, float]
    expected: dict[str, Estimate]
