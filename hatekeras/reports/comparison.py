"""Prints a comparison of runs, or of an ensemble with its members."""

from collections.abc import Mapping
from typing import Any

from hatekeras.evaluation.comparison import COMPARED_ROLES, Comparison
from hatekeras.inert import printable
from hatekeras.reports.tables import print_caveats, print_table
from hatekeras.runs.run import Run

_TITLES = {"accuracy": "accuracy", "macro_f1": "macro-F1"}
_COSTS = {"parameters": "parameters", "megabytes": "MB", "texts_per_second": "texts/s"}


def print_comparison(comparison: Comparison) -> None:
    figures = [(role, metric) for role in COMPARED_ROLES for metric in reversed(_TITLES)]
    rows = [
        [
            name,
            *(f"{model[role][metric]:.4f}" for role, metric in figures),
            *(
                f"{comparison['costs'][name][cost]:,.{int(cost == 'megabytes')}f}"
                for cost in _COSTS
            ),
        ]
        for name, model in comparison["models"].items()
    ]
    titles = [f"{role} {_TITLES[metric]}" for role, metric in figures]
    print_table(["run", *titles, *_COSTS.values()], rows, figures=True)
    print()
    if comparison["diversity"]:
        rows = [
            [
                " and ".join(pair["pair"]),
                q_text(pair["q_correctness"]),
                q_text(pair["q_predictions"]),
            ]
            for pair in comparison["diversity"]
        ]
        header = ["on validation", "Q of correctness (Kuncheva)", "Q of predictions (Zhou)"]
        print_table(header, rows, figures=True)
        print()
    _print_search(comparison)
    _print_gains(comparison)
    print_caveats(comparison["caveats"])


def q_text(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def _print_search(comparison: Comparison) -> None:
    metric = _TITLES[comparison["metric"]]
    if steps := comparison.get("ablation"):
        rows = [[", ".join(step["members"]), f"{step['score']:.4f}"] for step in steps]
        print_table(["the best set of each size", metric], rows, figures=True)
        print()
    if influence := comparison.get("influence"):
        rows = [
            [name, f"{member['flips']:,} of {member['rows']:,}", f"{member['score_without']:.4f}"]
            for name, member in influence.items()
        ]
        header = ["member", "decisions that flip without it", f"{metric} refitted without it"]
        print_table(header, rows, figures=True)
        print()


def _print_gains(comparison: Comparison) -> None:
    metric, best = _TITLES[comparison["metric"]], comparison["best"]
    for name, gains in comparison["gains"].items():
        print(printable(f"{name} against {best}, the best on validation, in {metric}:"))
        for role, gain in gains.items():
            low, high = gain["interval"]
            figures = f"{gain['difference']:+.4f} (95% interval {low:+.4f} to {high:+.4f})"
            print(f"  {role:10}  {figures}: {verdict(gain)}")
        print()


def verdict(gain: Mapping[str, Any]) -> str:
    low, high = gain["interval"]
    if low > 0:
        return "a gain"
    if high < 0:
        return "no gain, it is worse"
    return "no gain beyond chance" if gain["difference"] > 0 else "no gain"


def print_student(student: Run, teacher: Run) -> None:
    """Says what a student keeps of its teacher's quality, and gains in speed."""
    kept, of = (run.read_metrics()["test"]["macro_f1"] for run in (student, teacher))
    fast, slow = (run.manifest.cost["texts_per_second"] for run in (student, teacher))
    print(
        f"The student has a test macro-F1 of {kept:.4f}, {kept / (of or 1):.1%} of its teacher's "
        f"{of:.4f}, and scored its held-out rows {fast / slow:.1f} times as fast.\n"
    )
