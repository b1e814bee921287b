"""Prints metrics and recipes for people."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Column, Table

from hatekeras.inert import printable

if TYPE_CHECKING:
    from hatekeras.evaluation.metrics import Metrics


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, figures: bool) -> None:
    """Prints to standard output, with all but the first column to the right if `figures`."""
    columns = [
        Column(printable(name), justify="right" if figures and index else "left", overflow="fold")
        for index, name in enumerate(header)
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def print_summary(metrics: "Metrics") -> None:
    """Prints accuracy and macro-F1 with their intervals, beside the majority baseline."""
    baseline = metrics["majority_baseline"]
    rows = [
        [
            title,
            f"{metrics[name]:.4f}",
            "{:.4f} to {:.4f}".format(*metrics["intervals"][name]),
            f"{baseline[name]:.4f}",
        ]
        for name, title in (("accuracy", "accuracy"), ("macro_f1", "macro-F1"))
    ]
    title = f"{metrics['data']} {metrics['split']}, {metrics['n']:,} rows"
    print_table([title, "model", "95% interval", f"always {baseline['label']}"], rows, figures=True)
    print()
    if "facet_f1" in metrics:
        each = ", ".join(f"{name} {value:.4f}" for name, value in metrics["facet_f1"].items())
        print(f"Exact match ratio {metrics['exact_match_ratio']:.4f}; macro-F1 of {each}\n")
    if "per_source" in metrics:
        rows = [
            [name, f"{part['n']:,}", f"{part['accuracy']:.4f}", f"{part['macro_f1']:.4f}"]
            for name, part in metrics["per_source"].items()
        ]
        print_table(["source", "rows", "accuracy", "macro-F1"], rows, figures=True)
        print()


def print_metrics(metrics: "Metrics") -> None:
    """Prints the summary, the figures of each class, the confusion matrix and the caveats."""
    print_summary(metrics)
    figures = ("precision", "recall", "f1")
    rows = [
        [name, *(f"{scores[figure]:.4f}" for figure in figures), f"{scores['n']:,}"]
        for name, scores in metrics["per_class"].items()
    ]
    rows.append(["macro", *(f"{metrics[f'macro_{f}']:.4f}" for f in figures), f"{metrics['n']:,}"])
    print_table(["class", "precision", "recall", "F1", "rows"], rows, figures=True)
    print()
    rows = [
        [name, *(f"{count:,}" for count in counts)]
        for name, counts in zip(metrics["per_class"], metrics["confusion_matrix"], strict=True)
    ]
    print_table(["true \\ predicted", *metrics["per_class"]], rows, figures=True)
    print(f"\nExpected calibration error of the hate score: {metrics['ece']:.4f}")
    print_caveats(metrics["caveats"])


def print_influential(features: Sequence[dict[str, Any]], most: int = 15) -> None:
    rows = [
        [repr(each["feature"]), each["class"], f"{each['weight']:+.2f}", f"{each['influence']:.3f}"]
        for each in features[:most]
    ]
    print_table(["most influential", "class", "weight", "influence"], rows, figures=True)
    print()


def print_caveats(caveats: Iterable[str]) -> None:
    for caveat in caveats:
        print(f"Note: {printable(caveat)}")
