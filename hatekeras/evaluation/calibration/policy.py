"""The rule that turns a hate score into a decision, and a calibration's record."""

import math
from collections.abc import Iterator
from typing import Any

from hatekeras.records import Displayable, Interval, Record, Section

DECISIONS = ("allow", "review", "block")
_TITLES = {
    "recall": "hateful texts that are reviewed or blocked",
    "false_alarms": "harmless texts that are reviewed or blocked",
    "flagged_precision": "reviewed or blocked texts that are hateful",
    "review_share": "all texts that go to review",
    "block_share": "all texts that are blocked",
    "block_recall": "hateful texts that are blocked",
    "block_precision": "blocked texts that are hateful",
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

    def decide(self, hate_scores: Any, unreadable: Any, truncated: Any = False) -> tuple[Any, Any]:
        """Returns whether each text is held (reviewed or blocked), and whether it is blocked.

        A truncated or unreadable text is never allowed, and an unreadable one is never blocked.
        The arguments may be NumPy arrays or tensors, because an export traces this same code.
        """
        block_from = math.inf if self.block_from is None else self.block_from
        is_held = (hate_scores >= self.review_from) | unreadable | truncated
        return is_held, (hate_scores >= block_from) & ~unreadable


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

    def sections(self) -> Iterator[Section]:
        error, block, goal = self.calibration_error, self.block_from, self.goal
        yield Section(
            f"Calibrated on {self.data}: {self.n:,} rows, {self.n_hateful:,} of them hateful. A "
            f"temperature of {self.temperature:.2f} takes their calibration error from "
            f"{error['before']:.3f} to {error['after']:.3f}."
        )
        blocked = "none is blocked" if block is None else f"are blocked from {block:.4f}"
        yield Section(
            f"Texts go to review from a hate score of {self.review_from:.4f}, and {blocked}."
        )
        if goal.precision or goal.recall or goal.review_budget:
            yield Section("The table is of those rows. On new texts, count on the goal alone.")
        if goal.hate_share is None:
            yield Section(
                "The table assumes the share of hate in those rows. Most sites have far less, "
                "which lowers precision: give yours with --hate-share."
            )
        header = [f"where {100 * self.hate_share:.3g}% are hateful", "expected", "95% interval"]
        rows = [
            [_TITLES[name], f"{each.value:.1%}", "{:.1%} to {:.1%}".format(*each.interval)]
            for name, each in self.expected.items()
        ]
        yield Section("", header, rows)
