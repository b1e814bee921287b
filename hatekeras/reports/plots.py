"""Draws a report's plots as SVG. They contain no user-supplied text."""

import io
from collections.abc import Mapping, Sequence

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import average_precision_score, precision_recall_curve

from hatekeras.evaluation.calibration.temperature import calibration_error, reliability
from hatekeras.evaluation.predictions import Predictions

_LINES, _GREY = ("#2a5db0", "#c2571a"), "#6b7280"
_EDGES = [step / 20 for step in range(21)]


def _axes(x_title: str, y_title: str) -> Axes:
    axes = Figure(figsize=(4.6, 3.2), layout="constrained").subplots()
    axes.set(xlabel=x_title, ylabel=y_title)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e5e7eb")
    return axes


def _svg(axes: Axes) -> str:
    if axes.get_legend_handles_labels()[0]:
        # `loc` is given although "best" is the default. Otherwise matplotlib warns whenever a busy
        # machine is slow to place the legend.
        axes.legend(loc="best", frameon=False, fontsize=9)
    file = io.StringIO()
    # A fixed salt makes the SVG's ids, and so the file, reproducible.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "report"}):
        no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        axes.figure.savefig(file, format="svg", metadata=no_metadata)  # type: ignore[union-attr]
    return file.getvalue()[file.getvalue().index("<svg") :]


def learning_curve(history: Sequence[Mapping[str, float]], figure: str, title: str) -> str:
    """Plots the metric named `figure` against the epoch, with one line for each fold."""
    axes = _axes("epoch", title)
    for fold in dict.fromkeys(record["fold"] for record in history):
        points = [(each["epoch"], each[figure]) for each in history if each["fold"] == fold]
        axes.plot(*zip(*points, strict=True), "o-", color=_LINES[0])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _svg(axes)


def precision_recall(predictions: Predictions) -> str:
    axes = _axes("recall of hate", "precision")
    precision, recall, _ = precision_recall_curve(predictions.is_hateful, predictions.hate_scores)
    area = average_precision_score(predictions.is_hateful, predictions.hate_scores)
    axes.plot(recall[:-1], precision[:-1], color=_LINES[0], label=f"model, average {area:.3f}")
    axes.axhline(
        predictions.is_hateful.mean(), color=_GREY, linestyle=":", label="flagging everything"
    )
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    return _svg(axes)


def histogram(predictions: Predictions, thresholds: Mapping[str, float]) -> str:
    """Plots each class's hate scores. Each is normalised to 1, so that a rare class is visible."""
    axes = _axes("hate score", "share of its class")
    kinds = {"harmless": ~predictions.is_hateful, "hateful": predictions.is_hateful}
    for (name, rows), colour in zip(kinds.items(), _LINES, strict=True):
        scores, weights = predictions.hate_scores[rows].clip(0, 1), rows[rows] / rows.sum()
        axes.hist(scores, _EDGES, weights=weights, color=colour, alpha=0.55, label=name)
    for (name, score), style in zip(thresholds.items(), ("--", "-"), strict=False):
        axes.axvline(score, color=_GREY, linestyle=style, label=f"{name} from {score:.2f}")
    return _svg(axes)


def calibration(versions: Mapping[str, Predictions]) -> str:
    axes = _axes("hate score", "share that is hateful")
    axes.plot([0, 1], [0, 1], color=_GREY, linestyle=":")
    for (name, predictions), colour in zip(versions.items(), _LINES, strict=False):
        bins = reliability(predictions.hate_scores, predictions.is_hateful)
        error = calibration_error(predictions.hate_scores, predictions.is_hateful)
        label = f"{name}, error {error:.3f}"
        axes.plot(bins.mean_score, bins.hateful_share, "o-", color=colour, label=label)
    return _svg(axes)
