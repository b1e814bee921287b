"""`Task` describes what a model predicts: its classes and its attributes."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

# Stored models and predictions have these columns first, and any others alphabetically. Adding a
# name here would change that order.
_FIRST_ATTRIBUTES = (
    "toxicity",
    "severe_toxicity",
    "insult",
    "profanity",
    "threat",
    "identity_attack",
)
KNOWN_ATTRIBUTES = (*_FIRST_ATTRIBUTES, "self_harm", "sexual_explicit")


class Task(BaseModel):
    """Ordered class names, and which of them are hateful.

    This is the one place that defines class order: labels are indices into `classes`, and
    columns of probabilities follow it.

    Attributes:
        hateful: The hateful classes. A dataset's may be unknown and so empty, but a model's never
            are.
        facets: Binary labels that follow from the class, such as whether hate is aggressive. Each
            maps to the classes for which it is true.
        attributes: Extra binary outputs, such as `toxicity`, each with its own probability.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    classes: tuple[str, ...]
    hateful: tuple[str, ...]
    facets: dict[str, tuple[str, ...]] = {}
    attributes: tuple[str, ...] = Field((), exclude_if=lambda names: not names)

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        if not self.classes or len(set(self.classes)) < len(self.classes):
            raise ValueError(f"a task needs distinct classes, got {self.classes}")
        for names in (self.hateful, *self.facets.values()):
            if not set(names) <= set(self.classes):
                raise ValueError(f"the classes {names} must be among {self.classes}")
        return self

    def with_attributes(self, names: Iterable[str]) -> Self:
        """Returns a copy with these attributes: `_FIRST_ATTRIBUTES` first, then alphabetically."""
        rank = {name: index for index, name in enumerate(_FIRST_ATTRIBUTES)}
        ordered = sorted(set(names), key=lambda name: (rank.get(name, len(rank)), name))
        return self.model_copy(update={"attributes": tuple(ordered)})

    def columns_for(self, other: Self) -> list[int] | None:
        """Returns the index here of each of `other`'s classes, or None if the classes differ."""
        if (self.classes, self.hateful) == (other.classes, other.hateful):
            return list(range(len(self.classes)))
        if len(self.classes) == len(other.classes) == 2:
            return [0, 1] if self.hateful_indices == other.hateful_indices else [1, 0]
        return None

    def aggregation_matrix(self, coarse: Self) -> list[list[float]]:
        """Returns the 0/1 matrix that sums these classes' probabilities into `coarse`'s two."""
        return [
            [float((fine in self.hateful) == (name in coarse.hateful)) for name in coarse.classes]
            for fine in self.classes
        ]

    @property
    def sides(self) -> tuple[int, int]:
        """The index of the first class that is not hateful, and of the first that is."""
        harmless = next(i for i, name in enumerate(self.classes) if name not in self.hateful)
        return harmless, self.hateful_indices[0]

    @property
    def main_metric(self) -> str:
        """The metric used for model selection. With facets, accuracy is the exact match ratio."""
        return "accuracy" if self.facets else "macro_f1"

    @property
    def hateful_indices(self) -> list[int]:
        return [self.classes.index(name) for name in self.hateful]

    @property
    def sigmoid_units(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    @property
    def answers(self) -> list[tuple[int, ...]]:
        """Each class as a tuple of 0/1 labels: whether it is hateful, then each other facet."""
        others = [names for names in self.facets.values() if set(names) != set(self.hateful)]
        return [
            tuple(int(name in names) for names in (self.hateful, *others)) for name in self.classes
        ]


HATEFUL_OR_NOT = Task(classes=("not_hateful", "hateful"), hateful=("hateful",))
