"""Puts a calibration into words, for the terminal and for the report."""

from hatekeras.evaluation.decisions import Calibration
from hatekeras.inert import printable
from hatekeras.reports.tables import print_table

_TITLES = {
    "recall": "hateful texts that are reviewed or blocked",
    "false_alarms": "harmless texts that are reviewed or blocked",
    "flagged_precision": "reviewed or blocked texts that are hateful",
    "review_share": "all texts that go to review",
    "block_share": "all texts that are blocked",
    "block_recall": "hateful texts that are blocked",
    "block_precision": "blocked texts that are hateful",
}


def describe(calibration: Calibration) -> list[str]:
    error, block = calibration.calibration_error, calibration.block_from
    sentences = [
        f"Calibrated on {calibration.data}: {calibration.n:,} rows, {calibration.n_hateful:,} of "
        f"them hateful. A temperature of {calibration.temperature:.2f} takes their calibration "
        f"error from {error['before']:.3f} to {error['after']:.3f}.",
        f"Texts go to review from a hate score of {calibration.review_from:.4f}, and "
        + ("none is blocked." if block is None else f"are blocked from {block:.4f}."),
    ]
    if (goal := calibration.goal).precision or goal.recall or goal.review_budget:
        sentences.append("The table is of those rows. On new texts, count on the goal and no more.")
    if goal.hate_share is None:
        sentences.append(
            "The figures assume the share of hate in those rows. Most sites have far less, which "
            "lowers precision: give yours with --hate-share."
        )
    return sentences


def expectations(calibration: Calibration) -> tuple[list[str], list[list[str]]]:
    """Returns a table's header and its rows."""
    header = [f"where {100 * calibration.hate_share:.3g}% are hateful", "expected", "95% interval"]
    return header, [
        [_TITLES[name], f"{each.value:.1%}", "{:.1%} to {:.1%}".format(*each.interval)]
        for name, each in calibration.expected.items()
    ]


def print_calibration(calibration: Calibration) -> None:
    print(*map(printable, describe(calibration)), "", sep="\n")
    print_table(*expectations(calibration), figures=True)
    print()
