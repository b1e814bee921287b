"""Compares the decisions of a live model and a candidate on the same labelled comments."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation.significance import Gain, counted_and_resampled
from hatekeras.policy.decisions import ALLOW, BLOCK, DECISIONS, REVIEW
from hatekeras.records import Record
from hatekeras.sections import Section

Verdict = Literal["better", "worse", "not shown to differ"]

# Each entry gives whether a higher rate is better, and then the phrases that report a fall and a
# rise in that rate.
_MEASURES = {
    "harm_caught": (True, "catches less harm", "catches more harm"),
    "harmless_held": (False, "holds fewer harmless comments", "holds more harmless comments"),
    "harmless_blocked": (False, "blocks fewer harmless comments", "blocks more harmless comments"),
}


class Measure(Record):
    """One rate under each model. `change` is the candidate's rate minus the live model's."""

    live: float
    candidate: float
    change: Gain


class Rivals(Record):
    """The decisions of two models on `n` comments.

    Attributes:
        measures: Rates among the harmful or the harmless comments, and `workload`, the share of all
            comments that go to review. A rate is left out if its denominator is 0.
    """

    live: str
    candidate: str
    n: int
    harmful: int
    measures: dict[str, Measure]
    verdict: Verdict
    summary: str

    def sections(self) -> Iterator[Section]:
        rows = [
            [
                name.replace("_", " "),
                f"{each.live:.1%}",
                f"{each.candidate:.1%}",
                "{:+.1%} ({:+.1%} to {:+.1%})".format(
                    each.change.difference, *each.change.interval
                ),
            ]
            for name, each in self.measures.items()
        ]
        yield Section(
            f"Decisions about {self.n:,} comments, {self.harmful:,} of them harmful",
            ["", self.live, self.candidate, "change, with its paired 95% interval"],
            rows,
        )
        yield Section(self.summary)


def compare_decisions(
    levels: dict[str, NDArray[np.int64]],
    is_harmful: NDArray[np.bool_],
    weights: NDArray[np.int64] | None = None,
) -> Rivals:
    """Compares two models' decisions, and says whether the candidate is better.

    `levels` has the live model first and the candidate second, by name. Each value gives every
    comment's decision as an index into `DECISIONS`.
    """
    (live, before), (candidate, after) = levels.items()
    # The count table has three axes: is harmful, the live decision and the candidate's decision.
    cells, shape = (is_harmful.astype(int), before, after), (2, len(DECISIONS), len(DECISIONS))
    tables = counted_and_resampled(cells, shape, weights)
    level = np.arange(len(DECISIONS))
    kinds = {
        "harm_caught": (tables[:, 1], level > ALLOW),
        "harmless_held": (tables[:, 0], level > ALLOW),
        "harmless_blocked": (tables[:, 0], level == BLOCK),
        "workload": (tables.sum(axis=1), level == REVIEW),
    }
    if max(before.max(), after.max()) < BLOCK:
        del kinds["harmless_blocked"]
    measures, changes = {}, {}
    for name, (table, is_counted) in kinds.items():
        if table[0].any():
            totals = np.maximum(table.sum(axis=(1, 2)), 1)
            old, new = (table.sum(axis=other) @ is_counted / totals for other in (2, 1))
            changes[name] = new - old
            measures[name] = Measure(live=old[0], candidate=new[0], change=Gain.of(new - old))
    verdict, reason = _verdict(changes)
    relation = "from" if verdict == "not shown to differ" else "than"
    return Rivals(
        live=live,
        candidate=candidate,
        n=len(before),
        harmful=int(is_harmful.sum()),
        measures=measures,
        verdict=verdict,
        summary=f"{candidate} is {verdict} {relation} {live}: {reason}.",
    )


def _direction(changes: NDArray[np.float64]) -> int:
    """Returns 1 for a statistically significant rise, -1 for such a fall, and otherwise 0."""
    low, high = Gain.of(changes).interval
    return int(low > 0) - int(high < 0)


def _verdict(changes: dict[str, NDArray[np.float64]]) -> tuple[Verdict, str]:
    gains, losses = list[str](), list[str]()
    for name, (is_good, less, more) in _MEASURES.items():
        if name in changes and (direction := _direction(changes[name])):
            side = gains if (direction > 0) == is_good else losses
            side.append(more if direction > 0 else less)
    good, bad = " and ".join(gains), " and ".join(losses)
    if not (gains and losses):
        if gains or losses:
            return "better" if gains else "worse", f"it {good or bad}"
        return "not shown to differ", "chance could explain each change in what it holds"
    # One rate improved and another got worse, so Youden's J (recall minus false alarm rate)
    # decides. Either rate alone would favour a model that flags every comment, or none.
    net = _direction(changes.get("harm_caught", 0) - changes["harmless_held"])
    if net > 0:
        return "better", f"it {good}, which outweighs that it {bad}"
    if net < 0:
        return "worse", f"it {bad}, which outweighs that it {good}"
    return "not shown to differ", f"it {good} but {bad}, and neither outweighs the other"
