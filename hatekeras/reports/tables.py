"""Prints metrics and recipes for people."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Column, Table

if TYPE_CHECKING:
    from hatekeras.evaluation.metrics import Metrics


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, figures: bool) -> None:
    """Prints to standard output, with all but the first column to the right if `figures`."""
    columns = [
        Column(name, justify="right" if figures and index else "left", overflow="fold")
        for index, name in enumerate(header)
    ]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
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
    print_caveats(metrics["caveats"])


def print_caveats(caveats: Iterable[str]) -> None:
    for caveat in caveats:
        print(f"Note: {caveat}")
