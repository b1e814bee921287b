"""Accuracy, precision, recall and F1, with intervals and the majority baseline."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, PlainSerializer

from hatekeras.data.corpus import sources_of
from hatekeras.evaluation.calibration.temperature import calibration_error
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.significance import (
    Counts,
    by_class,
    counted_and_resampled,
    interval_of,
    resampled,
    scores_of,
)
from hatekeras.policy.decisions import DECISIONS
from hatekeras.records import Displayable, Interval, Omitted, Record
from hatekeras.sections import Section, notes
from hatekeras.tasks import Task

TITLES = {"accuracy": "accuracy", "macro_f1": "macro-F1"}


# NaN, and null in JSON, where no row has a class.
Score = Annotated[
    float,
    BeforeValidator(lambda value: math.nan if value is None else value),
    PlainSerializer(lambda value: None if math.isnan(value) else value, when_used="json"),
]


class AttributeMetrics(Record):
    """`n` rows have a label, and `positive` of them a share of 0.5 or more.

    Attributes:
        held: How many of the positive rows, and of the others, were held for any cause.
    """

    n: int
    positive: int
    roc_auc: float | None
    average_precision: float | None
    held: Omitted[tuple[int, int]] = None


class ClassMetrics(Record):
    precision: float
    recall: float
    f1: float
    n: int


class SourceMetrics(Record):
    n: int
    accuracy: float
    macro_f1: float


class DecisionCounts(Record):
    """How many texts of each kind got one decision."""

    hateful: int
    harmless: int


class Baseline(Record):
    """The metrics of always answering `label`, the commonest class."""

    label: str
    accuracy: Score
    macro_f1: Score


class Metrics(Displayable, Record):
    """A model's metrics on one split. docs/formats.md describes each field."""

    data: str
    split: str
    n: int
    accuracy: Score
    macro_f1: Score
    macro_precision: Score
    macro_recall: Score
    ece: Score
    intervals: dict[str, Interval]
    per_class: dict[str, ClassMetrics]
    confusion_matrix: list[list[int]]
    majority_baseline: Baseline
    roc_auc: Omitted[float] = None
    average_precision: Omitted[float] = None
    decisions: Omitted[dict[str, DecisionCounts]] = None
    exact_match_ratio: Omitted[float] = None
    facet_f1: Omitted[dict[str, float]] = None
    per_source: Omitted[dict[str, SourceMetrics]] = None
    attributes: Omitted[dict[str, AttributeMetrics]] = None
    caveats: tuple[str, ...] = ()

    def summary(self) -> Iterator[Section]:
        yield from self._headline() if self.n else ()
        yield self.attribute_table()

    def attribute_table(self) -> Section:
        rows = [
            [name, f"{each.n:,}", f"{each.positive:,}"]
            + ["-" if v is None else f"{v:.4f}" for v in (each.roc_auc, each.average_precision)]
            + [f"{count:,}" for count in each.held or ()]
            for name, each in (self.attributes or {}).items()
        ]
        header = [f"attribute, in {self.split}", "rows", "yes", "ROC-AUC", "average precision"]
        if any(each.held for each in (self.attributes or {}).values()):
            header += ["yes and held", "no and held"]
        return Section("", header, rows)

    def _headline(self) -> Iterator[Section]:
        """Yields accuracy and macro-F1 with their intervals, beside the majority baseline."""
        baseline = self.majority_baseline
        rows = [
            [
                title,
                f"{getattr(self, name):.4f}",
                "{:.4f} to {:.4f}".format(*self.intervals[name]),
                f"{getattr(baseline, name):.4f}",
            ]
            for name, title in TITLES.items()
        ]
        title = f"{self.data} {self.split}, {self.n:,} rows"
        yield Section("", [title, "model", "95% interval", f"always {baseline.label}"], rows)
        if self.facet_f1:
            each = ", ".join(f"{name} {value:.4f}" for name, value in self.facet_f1.items())
            yield Section(f"Exact match ratio {self.exact_match_ratio:.4f}; macro-F1 of {each}")
        yield self.source_table()

    def source_table(self) -> Section:
        rows = [
            [name, f"{each.n:,}", f"{each.accuracy:.4f}", f"{each.macro_f1:.4f}"]
            for name, each in (self.per_source or {}).items()
        ]
        return Section("", ["source", "rows", "accuracy", "macro-F1"], rows)

    def class_table(self) -> Section:
        means = {name: getattr(self, f"macro_{name}") for name in ("precision", "recall", "f1")}
        rows = [
            [name, f"{each.precision:.4f}", f"{each.recall:.4f}", f"{each.f1:.4f}", f"{each.n:,}"]
            for name, each in [*self.per_class.items(), ("macro", ClassMetrics(**means, n=self.n))]
        ]
        return Section("", ["class", "precision", "recall", "F1", "rows"], rows)

    def decision_table(self) -> Section:
        counts = {name: (c.hateful, c.harmless) for name, c in (self.decisions or {}).items()}
        hateful, harmless = np.sum([(0, 0), *counts.values()], axis=0)
        rows = [
            [name, f"{yes + no:,}"]
            + [
                f"{part / whole:.1%}" if whole else "-"
                for part, whole in ((yes, hateful), (no, harmless), (yes, yes + no))
            ]
            for name, (yes, no) in counts.items()
        ]
        header = ["decision", "texts", "of all hate", "of all harmless", "that are hateful"]
        return Section("", header, rows)

    def sections(self) -> Iterator[Section]:
        yield from self.summary()
        if self.n:
            yield self.class_table()
            counts = zip(self.per_class, self.confusion_matrix, strict=True)
            rows = [[name, *(f"{count:,}" for count in row)] for name, row in counts]
            yield Section("", ["true \\ predicted", *self.per_class], rows)
            yield self.decision_table()
            if self.roc_auc is not None:
                areas = f"{self.roc_auc:.4f}, and average precision {self.average_precision:.4f}"
                yield Section(f"ROC-AUC of the hate score: {areas}")
            yield Section(f"Expected calibration error of the hate score: {self.ece:.4f}")
        yield from notes(self.caveats)


def compute_metrics(predictions: Predictions, data: str, caveats: Sequence[str] = ()) -> Metrics:
    """Computes the metrics for the dataset named `data`, and attaches `caveats` to them."""
    rows, predictions = predictions.labelled, predictions.represented
    shared: dict[str, Any] = {
        "data": data,
        "split": predictions.split,
        "caveats": tuple(dict.fromkeys(caveats)),
    }
    shared["attributes"], predictions = attribute_metrics(predictions) or None, predictions.labelled
    if not len(predictions.ids):
        unknown: dict[str, Any] = dict.fromkeys(["accuracy", "macro_f1"], math.nan)
        return Metrics(
            **shared,
            **unknown,
            n=0,
            macro_precision=math.nan,
            macro_recall=math.nan,
            ece=math.nan,
            intervals={},
            per_class={},
            confusion_matrix=[],
            majority_baseline=Baseline(label="", **unknown),
        )
    task, confusion = predictions.task, predictions.confusion
    tables = counted_and_resampled((rows.labels, rows.predicted), confusion.shape, rows.weights)
    support, resamples = confusion.sum(axis=1), scores_of(tables[1:])
    constant_answers = np.outer(support, np.arange(len(support)) == support.argmax())
    per_class = zip(task.classes, *by_class(confusion).values(), support, strict=True)
    scores = {name: float(value) for name, value in scores_of(confusion).items()}
    facets = {name: _two_sided(confusion, task, yes) for name, yes in task.facets.items()}
    return Metrics(
        **shared,
        n=len(rows.ids),
        **scores,
        ece=calibration_error(predictions.hate_scores, predictions.is_hateful),
        intervals={name: interval_of(resamples[name]) for name in TITLES},
        per_class={
            name: ClassMetrics(precision=precision, recall=recall, f1=f1, n=n)
            for name, precision, recall, f1, n in per_class
        },
        confusion_matrix=confusion.tolist(),
        majority_baseline=Baseline(
            label=task.classes[support.argmax()], **headline_metrics(constant_answers)
        ),
        **ranking_metrics(predictions.is_hateful, predictions.hate_scores),
        decisions=_by_decision(predictions),
        exact_match_ratio=scores["accuracy"] if facets else None,
        facet_f1={name: scores_of(each)["macro_f1"] for name, each in facets.items()} or None,
        per_source=source_metrics(predictions) or None,
    )


def ranking_metrics(is_yes: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
    """Returns `roc_auc` and `average_precision`, which are None unless both answers occur."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    has_both = 0 < is_yes.sum() < len(is_yes)
    return {
        "roc_auc": roc_auc_score(is_yes, scores) if has_both else None,
        "average_precision": average_precision_score(is_yes, scores) if has_both else None,
    }


def _by_decision(predictions: Predictions) -> dict[str, DecisionCounts] | None:
    if predictions.decisions is None:
        return None
    kinds = {name: predictions.is_hateful[predictions.decisions == name] for name in DECISIONS}
    return {
        name: DecisionCounts(hateful=each.sum(), harmless=(~each).sum())
        for name, each in kinds.items()
    }


def attribute_metrics(predictions: Predictions) -> dict[str, AttributeMetrics]:
    """Measures each attribute that some row has a label for."""
    metrics = {}
    for name in predictions.task.attributes:
        scores, shares = predictions.attribute(name)
        scores, is_yes = scores[np.isfinite(shares)], shares[np.isfinite(shares)] >= 0.5
        if len(is_yes):
            ranking = ranking_metrics(is_yes, scores)
            if predictions.decisions is not None:
                is_held = predictions.decisions[np.isfinite(shares)] != "allow"
                ranking["held"] = (is_held[is_yes].sum(), is_held[~is_yes].sum())
            metrics[name] = AttributeMetrics(n=len(is_yes), positive=is_yes.sum(), **ranking)
    return metrics


def headline_metrics(confusion: Counts) -> dict[str, float]:
    """Returns `accuracy` and `macro_f1`, with no intervals."""
    scores = scores_of(confusion)
    return {name: float(scores[name]) for name in TITLES}


def main_metric(predictions: Predictions) -> float:
    return headline_metrics(predictions.confusion)[predictions.task.main_metric]


def paper_metrics(predictions: Predictions) -> dict[str, tuple[float, Interval]]:
    """Returns each metric that one of the papers reports, with its interval."""
    confusion, task = predictions.confusion, predictions.task
    stack = np.array([confusion, *resampled(confusion)])
    metrics = scores_of(stack)
    del metrics["macro_recall"]
    metrics["hateful_f1"] = by_class(_two_sided(stack, task, task.hateful))["f1"][:, 1]
    return {name: (float(each[0]), interval_of(each[1:])) for name, each in metrics.items()}


def _two_sided(confusions: Counts, task: Task, yes: Sequence[str]) -> Counts:
    """Collapses confusion matrices to 2x2: index 1 is the classes in `yes`, and 0 the rest."""
    sides = np.eye(2, dtype=int)[np.isin(task.classes, yes).astype(int)]
    return sides.T @ confusions @ sides


def source_metrics(predictions: Predictions) -> dict[str, SourceMetrics]:
    sources, metrics = sources_of(predictions.ids), {}
    for source in dict.fromkeys(sources):
        confusion = predictions.take(sources == source).confusion
        # A source may lack a class altogether, as OLID has no hateful one.
        f1 = by_class(confusion)["f1"][confusion.any(axis=1)].mean()
        accuracy = headline_metrics(confusion)["accuracy"]
        metrics[source] = SourceMetrics(n=confusion.sum(), accuracy=accuracy, macro_f1=f1)
    return metrics if len(metrics) > 1 else {}
