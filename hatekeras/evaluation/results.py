"""The record of a model's metrics on one split, and its tables. `metrics.py` computes it."""

import math
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, PlainSerializer

from hatekeras.records import Displayable, Interval, Omitted, Record
from hatekeras.sections import Section, notes

TITLES = {"accuracy": "accuracy", "macro_f1": "macro-F1"}


# A `Score` is NaN if no row has a class label. JSON has no NaN, so it is stored as null.
Score = Annotated[
    float,
    BeforeValidator(lambda value: math.nan if value is None else value),
    PlainSerializer(lambda value: None if math.isnan(value) else value, when_used="json"),
]


class AttributeMetrics(Record):
    """One attribute's metrics on `n` labelled rows, `positive` of them labelled 0.5 or more.

    Attributes:
        held: How many positive rows, and how many negative ones, any rule reviewed or blocked.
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
    """How many hateful and how many harmless texts got one decision, such as `review`."""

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
