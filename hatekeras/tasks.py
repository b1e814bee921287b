"""What a model predicts."""

from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator


class Task(BaseModel):
    """Ordered class names, and which of them are hateful.

    This is the one place that defines class order: labels are indices into `classes`, and
    columns of probabilities follow it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    classes: tuple[str, ...]
    hateful: tuple[str, ...]

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        if len(self.classes) < 2 or len(set(self.classes)) < len(self.classes):
            raise ValueError(f"a task needs two or more distinct classes, got {self.classes}")
        if not set(self.hateful) <= set(self.classes):
            raise ValueError(f"hateful classes {self.hateful} must be among {self.classes}")
        return self

    @property
    def hateful_indices(self) -> list[int]:
        return [self.classes.index(name) for name in self.hateful]
