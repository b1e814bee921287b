"""The rule that turns a hate score into a decision, and a calibration's record."""

import math
from collections.abc import Iterator
from typing import Any, Self

from hatekeras.records import Displayable, Interval, Omitted, Record
from hatekeras.sections import Section

DECISIONS = ("allow", "review", "block")
_TITLES = {
    "recall": "{yes} texts that are reviewed or blocked",
    "false_alarms": "{no} texts that are reviewed or blocked",
    "flagged_precision": "reviewed or blocked texts that are {yes}",
    "review_share": "all texts that go to review",
    "block_share": "all texts that are blocked",
    "block_recall": "{yes} texts that are blocked",
    "block_precision": "blocked texts that are {yes}",
}


class DecisionPolicy(Record):
    """A temperature, and two thresholds on the temperature-scaled hate score.

    Attributes:
        review_from: The score at or above which a text goes to human review.
        block_from: The score at or above which a text is blocked. None blocks nothing.
    """

    temperature: float
    review_from: float
    block_from: float | None

    @property
    def thresholds(self) -> tuple[float, float]:
        return self.review_from, math.inf if self.block_from is None else self.block_from

    def decide(self, hate_scores: Any, unreadable: Any) -> tuple[Any, Any]:
        """Returns whether each text is held (reviewed or blocked), and whether it is blocked.

        An unreadable text is never allowed, and a few foreign words never lift a block.
        """
        review_from, block_from = self.thresholds
        return (hate_scores >= review_from) | unreadable, hate_scores >= block_from


class Goal(Record):
    """The targets that the decisions must meet. Each field is an argument of `calibrate`."""

    precision: float | None = None
    recall: float | None = None
    review_budget: float | None = None
    hate_share: float | None = None


class Estimate(Record):
    value: float
    interval: Interval


class Calibration(Displayable, DecisionPolicy):
    """A fitted policy with its goal and expected metrics. docs/formats.md describes each field."""

    goal: Goal
    hate_share: float
    data: str
    n: int
    n_hateful: int
    calibration_error: dict[str, float]
    expected: dict[str, Estimate]
    attribute: Omitted[str] = None
    others: Omitted[tuple["Calibration", ...]] = None

    def of(self, attribute: str | None) -> "Calibration | None":
        """Returns the calibration of an attribute, or for None that of the hate score."""
        return next((each for each in self.every if each.attribute == attribute), None)

    @property
    def every(self) -> tuple["Calibration", ...]:
        return (self.model_copy(update={"others": None}), *(self.others or ()))

    def keeping(self, earlier: "Calibration | None") -> Self:
        """Adds what `earlier` set for the model's other outputs."""
        kept = [
            each for each in (earlier.every if earlier else ()) if each.attribute != self.attribute
        ]
        return self.model_copy(update={"others": tuple(kept) or None})

    def sections(self) -> Iterator[Section]:
        yield from self.own_sections()
        for other in self.others or ():
            block = "never" if other.block_from is None else f"from {other.block_from:.4f}"
            yield Section(
                f"As before, {other.attribute or 'hate'} is reviewed from {other.review_from:.4f} "
                f"and blocked {block}. The strictest decision stands."
            )
        if not self.of(None):
            yield Section("Until hate is calibrated too, a text with a hateful label is reviewed.")

    def own_sections(self) -> Iterator[Section]:
        words = {"yes": "hateful", "no": "harmless", "score": "hate"}
        if self.attribute:
            words = {"yes": f"'{self.attribute}'", "no": "other", "score": self.attribute}
        error, block, goal = self.calibration_error, self.block_from, self.goal
        yield Section(
            f"Calibrated on {self.data}: {self.n:,} rows, {self.n_hateful:,} of them "
            f"{words['yes']}. A temperature of {self.temperature:.2f} takes their calibration "
            f"error from {error['before']:.3f} to {error['after']:.3f}."
        )
        blocked = "none is blocked" if block is None else f"are blocked from {block:.4f}"
        yield Section(
            f"Texts go to review when their {words['score']} score reaches {self.review_from:.4f}, "
            f"and {blocked}."
        )
        if goal.precision or goal.recall or goal.review_budget:
            yield Section("The table is of those rows. On new texts, count on the goal alone.")
        if goal.hate_share is None:
            yield Section(
                f"The table assumes the share of {words['score']} in those rows. Most sites have "
                "far less, which lowers precision: give yours with --hate-share."
            )
        header = [
            f"where {100 * self.hate_share:.3g}% are {words['yes']}",
            "expected",
            "95% interval",
        ]
        rows = [
            [
                _TITLES[name].format(**words),
                f"{each.value:.1%}",
                "{:.1%} to {:.1%}".format(*each.interval),
            ]
            for name, each in self.expected.items()
        ]
        yield Section("", header, rows)
