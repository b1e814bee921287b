"""Compares several models on several datasets, each reduced to a binary classification."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal

from hatekeras.evaluation.auc import auc_gain
from hatekeras.evaluation.comparison import spreads
from hatekeras.evaluation.metrics import ranking_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.rivals import Rivals
from hatekeras.evaluation.significance import Gain, Spread, interval_of, resampled_scores
from hatekeras.records import Displayable, Interval, Omitted, Record
from hatekeras.sections import Section, notes

Learnt = Literal["nothing", "dataset", "rows", "unknown", "outside"]

_MARKS = {
    "dataset": ("†", "It learnt from other rows of this data."),
    "rows": ("‡", "It learnt from some of these very texts, which flatters it."),
    "unknown": ("?", "It is, or comes from, a published classifier whose data is not recorded."),
    "outside": ("§", "It is an outside system, so what it learnt from is not known."),
}


class Cell(Record):
    """The results of one model on one dataset, averaged over the model's training seeds.

    Attributes:
        gain: The model's macro-F1 minus that of the first model in the comparison.
        auc_gain: The same difference in ROC-AUC, by DeLong's test.
        learnt: How far the model's training data overlaps this dataset. `_MARKS` explains the
            values.
    """

    macro_f1: Spread
    interval: Interval
    roc_auc: float | None
    average_precision: float | None
    gain: Omitted[Gain] = None
    auc_gain: Omitted[Gain] = None
    learnt: Learnt


class Column(Record):
    """All models' results on one dataset.

    `question` is the output that is evaluated: `hate`, or an attribute such as `toxicity`. A model
    that lacks that attribute has no cell.
    """

    question: str
    split: str
    n: int
    positive: int
    cells: dict[str, Cell]


class Matrix(Displayable, Record):
    """Models side by side on datasets.

    Attributes:
        columns: The results on each dataset, by its name.
        texts_per_second: How fast each model scored the datasets, not counting the time to load it.
        decisions: For two models, how the second's decisions compare with the first's.
    """

    columns: dict[str, Column]
    texts_per_second: dict[str, float]
    caveats: tuple[str, ...]
    decisions: Omitted[Rivals] = None

    def sections(self) -> Iterator[Section]:
        cells = [cell for column in self.columns.values() for cell in column.cells.values()]
        yield self._table("Macro-F1, with its 95% interval", _macro_f1)
        yield self._table("ROC-AUC", lambda cell: _figure(cell.roc_auc))
        yield self._table("Average precision", lambda cell: _figure(cell.average_precision))
        title = "Macro-F1 less the first model's, with its paired 95% interval"
        yield self._table(title, lambda cell: _gain(cell.gain))
        title = "ROC-AUC less the first model's, with its paired 95% interval (DeLong's test)"
        if any(cell.auc_gain for cell in cells):
            yield self._table(title, lambda cell: _gain(cell.auc_gain))
        rows = [[name, f"{rate:,.0f}"] for name, rate in self.texts_per_second.items()]
        yield Section("", ["model", "texts a second"], rows)
        rows = [
            [name, each.question, each.split, f"{each.n:,}", f"{each.positive:,}"]
            for name, each in self.columns.items()
        ]
        yield Section("", ["data", "question", "split", "rows", "yes"], rows)
        used = {cell.learnt for cell in cells}
        yield from (Section(" ".join(_MARKS[name])) for name in _MARKS if name in used)
        yield from notes(self.caveats)
        yield from self.decisions.sections() if self.decisions else ()

    def _table(self, title: str, written: Callable[[Cell], str]) -> Section:
        def marked(cell: Cell | None) -> str:
            if not cell or not (text := written(cell)):
                return "-"
            return f"{text} {_MARKS[cell.learnt][0]}" if cell.learnt in _MARKS else text

        # `texts_per_second` lacks any outside system whose scores were read from a file, so the
        # models' names are also collected from the results.
        with_cells = (name for column in self.columns.values() for name in column.cells)
        models = list(dict.fromkeys([*self.texts_per_second, *with_cells]))
        # Datasets are printed as rows, because there are often too many to fit across a page.
        rows = [
            [name, *(marked(column.cells.get(model)) for model in models)]
            for name, column in self.columns.items()
        ]
        return Section("", ["data", *models], rows, title)


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _macro_f1(cell: Cell) -> str:
    mean, deviation = cell.macro_f1.mean, cell.macro_f1.deviation
    spread = "" if deviation is None else f" ± {deviation:.3f}"
    return "{:.3f}{} ({:.3f} to {:.3f})".format(mean, spread, *cell.interval)


def _gain(gain: Gain | None) -> str:
    return gain.written(3) if gain else ""


def column_of(
    question: str, models: Mapping[str, Sequence[Predictions]], learnt: Mapping[str, Learnt]
) -> Column:
    """Computes one dataset's results from each model's binary predictions, one per seed."""
    cells: dict[str, Cell] = {}
    scores = resampled_scores(list(models.values()), "macro_f1")
    first = next(iter(models.values()))
    for (name, seeds), own in zip(models.items(), scores, strict=True):
        represented = [each.represented for each in seeds]
        rankings = [ranking_metrics(each.is_hateful, each.hate_scores) for each in represented]
        cells[name] = Cell(
            macro_f1=spreads(represented)["macro_f1"],
            interval=interval_of(own[1:]),
            gain=Gain.of(own - scores[0]) if cells else None,
            auc_gain=auc_gain(seeds, first) if cells else None,
            learnt=learnt[name],
            **{
                metric: None if value is None else fmean(each[metric] for each in rankings)
                for metric, value in rankings[0].items()
            },
        )
    rows = first[0]
    positive = int(rows.is_hateful.sum())
    return Column(
        question=question, split=rows.split, n=len(rows.ids), positive=positive, cells=cells
    )
