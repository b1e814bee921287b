"""A calibration's record: its thresholds, its goal and what it is expected to do."""

import hashlib
import math
from collections.abc import Iterator
from typing import Any, Self

from pydantic import ModelWrapValidatorHandler, computed_field, model_validator

from hatekeras.evaluation.significance import Estimate
from hatekeras.policy.decisions import Rules, Thresholds
from hatekeras.records import Displayable, Omitted, Record
from hatekeras.runtime import EngineName
from hatekeras.sections import Section
from hatekeras.tasks import Task

LEAST_OF_EACH_KIND = 10
_TITLES = {
    "recall": "{yes} texts that are reviewed or blocked",
    "false_alarms": "{no} texts that are reviewed or blocked",
    "flagged_precision": "reviewed or blocked texts that are {yes}",
    "review_share": "all texts that go to review",
    "block_share": "all texts that are blocked",
    "block_recall": "{yes} texts that are blocked",
    "block_precision": "texts blocked for {score} that are {yes}",
}


class Goal(Record):
    """The targets that the decisions must meet. Each field is an argument of `calibrate`."""

    precision: float | None = None
    recall: float | None = None
    review_budget: float | None = None
    hate_share: float | None = None


class Calibration(Displayable, Record):
    """The thresholds of hate or of one attribute. docs/formats.md describes each field.

    Attributes:
        review_from: The score at or above which a text goes to human review.
        block_from: The score at or above which a text is blocked. None blocks nothing.
    """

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
    attribute: Omitted[str] = None
    engine: Omitted[EngineName] = None
    inherited_from: Omitted[str] = None
    others: Omitted[tuple["Calibration", ...]] = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def checksum(self) -> str:
        """A hash of every temperature and threshold, here and in `others`."""
        rules = [(e.attribute, float(e.temperature), *map(float, e.thresholds)) for e in self.every]
        return hashlib.sha256(repr(rules).encode()).hexdigest()[:16]

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, stored: Any, parse: ModelWrapValidatorHandler[Self]) -> Self:
        calibration = parse(stored)
        if isinstance(stored, dict) and stored.get("checksum") not in (None, calibration.checksum):
            raise ValueError("its thresholds are not those of its checksum")
        return calibration

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(
            self.review_from, math.inf if self.block_from is None else self.block_from
        )

    def of(self, attribute: str | None) -> "Calibration | None":
        """Returns the calibration of `attribute`, or of the hate score if that is None."""
        return next((each for each in self.every if each.attribute == attribute), None)

    @property
    def every(self) -> tuple["Calibration", ...]:
        return (self, *(self.others or ()))

    def keeping(self, earlier: "Calibration | None") -> Self:
        """Returns a copy whose `others` are `earlier`'s calibrations of the other outputs."""
        kept = [
            each.model_copy(update={"others": None})
            for each in (earlier.every if earlier else ())
            if each.attribute != self.attribute
        ]
        return self.model_copy(update={"others": tuple(kept) or None})

    def sections(self, *, in_full: bool = False) -> Iterator[Section]:
        """Describes the latest calibration in full, and the others briefly unless `in_full`."""
        for each in self.every:
            if (in_full or each is self) and not each.inherited_from:
                yield from each.own_sections()
                continue
            source = f"As in {each.inherited_from}" if each.inherited_from else "As before"
            block = "never" if each.block_from is None else f"from {each.block_from:.4f}"
            yield Section(
                f"{source}, {each.attribute or 'hate'} is reviewed from {each.review_from:.4f} "
                f"and blocked {block}. The strictest decision stands."
            )
        if not self.of(None):
            yield Section("Until hate is calibrated too, a text with a hateful label is reviewed.")

    def own_sections(self) -> Iterator[Section]:
        words = {"yes": "hateful", "no": "harmless", "score": "hate"}
        if self.attribute:
            words = {"yes": f"'{self.attribute}'", "no": "other", "score": self.attribute}
        if not self.n_hateful:
            share = self.expected["review_share"]
            low, high = share.interval
            yield Section(
                f"Calibrated on {self.data}: {self.n:,} rows with no labels, so what is caught is "
                f"not measured. Texts go to review when their {words['score']} score reaches "
                f"{self.review_from:.4f}, and none is blocked. Of those rows, {share.value:.1%} go "
                f"to review (95% interval {low:.1%} to {high:.1%})."
            )
            return
        error, block, goal = self.calibration_error, self.block_from, self.goal
        effect = f"Their calibration error is {error['after']:.3f}."
        if self.temperature != 1:
            effect = (
                f"A temperature of {self.temperature:.2f} takes their calibration error from "
                f"{error['before']:.3f} to {error['after']:.3f}."
            )
        yield Section(
            f"Calibrated on {self.data}: {self.n:,} rows, {self.n_hateful:,} of them "
            f"{words['yes']}. {effect}"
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


def rules_of(task: Task, calibration: Calibration | None) -> Rules:
    every = calibration.every if calibration else ()
    thresholds = {each.attribute: each.thresholds for each in every}
    return Rules(task, thresholds, reviews_label=None not in thresholds)
