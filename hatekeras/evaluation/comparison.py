"""Compares several models' predictions for the same rows."""

from collections.abc import Iterator, Mapping, Sequence

from hatekeras.evaluation.auc import auc_gain, mean_auc
from hatekeras.evaluation.diversity import Diversity, pairwise_q, q_text
from hatekeras.evaluation.metrics import headline_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.results import TITLES
from hatekeras.evaluation.significance import Gain, Spread, paired_difference
from hatekeras.records import Displayable, Omitted, Record
from hatekeras.sections import Section, notes

# `BySplit` and `SeedsBySplit` are indexed as `[split][model_name]`.
BySplit = Mapping[str, Mapping[str, Predictions]]
SeedsBySplit = Mapping[str, Mapping[str, Sequence[Predictions]]]
# `Figures` is indexed as `[split][metric_name]`.
Figures = dict[str, dict[str, float]]

COMPARED_SPLITS = ("validation", "test")


class ServingCost(Record):
    parameters: int
    megabytes: float
    texts_per_second: float

    @property
    def cells(self) -> list[str]:
        return [f"{self.parameters:,}", f"{self.megabytes:,.1f}", f"{self.texts_per_second:,.0f}"]


class AblationStep(Record):
    """The best subset of an ensemble's members for one subset size."""

    members: tuple[str, ...]
    score: float


class Influence(Record):
    """How much one member matters to a stacking ensemble.

    Attributes:
        flips: How many of the ensemble's predictions change without the member.
        rows: The number of rows that were predicted.
        score_without: The ensemble's score when it is refitted without the member.
    """

    flips: int
    rows: int
    score_without: float


class Comparison(Displayable, Record):
    """The result of comparing several models on the same data.

    Attributes:
        metric: The metric used for `best` and `gains`.
        best: The best model on validation. A challenger (see `compare_predictions`) is not
            eligible.
        models: Accuracy and macro-F1, by model and then by split. They are means over seeds.
        seeds: The number of training seeds of each model, if any model has several.
        deviations: The standard deviations over seeds, with the same keys as `models`.
        gains: The lead over `best`, by model and then by split.
        roc_auc: The ROC-AUC of the hate score, by model and then by split.
        auc_gains: The lead over `best` in ROC-AUC, by DeLong's test, with the same keys as `gains`.
    """

    metric: str
    best: str
    models: dict[str, Figures]
    seeds: Omitted[dict[str, int]] = None
    deviations: Omitted[dict[str, Figures]] = None
    gains: dict[str, dict[str, Gain]]
    roc_auc: dict[str, dict[str, float | None]] = {}
    auc_gains: dict[str, dict[str, Gain | None]] = {}
    diversity: list[Diversity]
    ablation: Omitted[list[AblationStep]] = None
    influence: Omitted[dict[str, Influence]] = None
    costs: dict[str, ServingCost] = {}
    caveats: tuple[str, ...] = ()

    def sections(self) -> Iterator[Section]:
        metric = TITLES[self.metric]
        columns = [(split, name) for split in COMPARED_SPLITS for name in reversed(TITLES)]
        titles = [f"{split} {TITLES[name]}" for split, name in columns]
        rows = [
            [model, *(self._cell(model, *column) for column in columns), *cost.cells]
            for model, cost in self.costs.items()
        ]
        yield Section("", ["run", *titles, "parameters", "MB", "texts/s"], rows)
        if self.seeds:
            counts = ", ".join(f"{count} of {name}" for name, count in self.seeds.items())
            yield Section(f"± is the standard deviation over seeds: {counts}.")

        header = ["on validation", "Q of correctness (Kuncheva)", "Q of predictions (Zhou)"]
        rows = [
            [" and ".join(each.pair), q_text(each.q_correctness), q_text(each.q_predictions)]
            for each in self.diversity
        ]
        yield Section("", header, rows)

        rows = [[", ".join(step.members), f"{step.score:.4f}"] for step in self.ablation or ()]
        yield Section("", ["the best set of each size", metric], rows)

        header = ["member", "decisions that flip without it", f"{metric} refitted without it"]
        rows = [
            [name, f"{each.flips:,} of {each.rows:,}", f"{each.score_without:.4f}"]
            for name, each in (self.influence or {}).items()
        ]
        yield Section("", header, rows)

        rows = [
            [name, *("-" if area is None else f"{area:.4f}" for area in areas.values())]
            for name, areas in self.roc_auc.items()
        ]
        yield Section("", ["run", *(f"{split} ROC-AUC" for split in COMPARED_SPLITS)], rows)

        for name in self.gains:
            note = f"{name} against {self.best}, the best on validation:"
            rows = [
                [f"{split} {title}", gain.written(4), gain.verdict]
                for title, gains in ((metric, self.gains), ("ROC-AUC", self.auc_gains))
                for split, gain in gains.get(name, {}).items()
                if gain
            ]
            yield Section(note, ["", "difference, with its paired 95% interval", "verdict"], rows)
        yield from notes(self.caveats)

    def _cell(self, model: str, split: str, metric: str) -> str:
        own = (self.deviations or {}).get(model)
        deviation = own[split][metric] if own else None
        return str(Spread(mean=self.models[model][split][metric], deviation=deviation))


def compare_predictions(
    models: BySplit, challenger: str | None = None, more_seeds: SeedsBySplit | None = None
) -> Comparison:
    """Compares each model with the one that is best on validation.

    A `challenger`, such as a new ensemble, is compared with the best of the others, and is then the
    only model whose gain is tested. `more_seeds` has the predictions of repeat runs.
    """
    seeds = {
        name: {
            split: [
                each.labelled
                for each in (models[split][name], *(more_seeds[split][name] if more_seeds else ()))
            ]
            for split in COMPARED_SPLITS
        }
        for name in models["validation"]
    }
    found = {name: {split: spreads(of[split]) for split in of} for name, of in seeds.items()}
    rivals = {name: of["validation"][0] for name, of in seeds.items() if name != challenger}
    metric = next(iter(rivals.values())).task.main_metric
    best = max(rivals, key=lambda name: found[name]["validation"][metric].mean)

    def parts(name: str, part: str) -> Figures:
        return {s: {k: getattr(v, part) for k, v in of.items()} for s, of in found[name].items()}

    counts = {name: len(of["test"]) for name, of in seeds.items()}
    tested = [name for name in ([challenger] if challenger else rivals) if name != best]
    return Comparison(
        metric=metric,
        best=best,
        models={name: parts(name, "mean") for name in seeds},
        seeds=counts if max(counts.values()) > 1 else None,
        deviations={name: parts(name, "deviation") for name in seeds if counts[name] > 1} or None,
        gains={
            name: {
                split: paired_difference(own, seeds[best][split])
                for split, own in seeds[name].items()
            }
            for name in tested
        },
        roc_auc={name: {split: mean_auc(of[split]) for split in of} for name, of in seeds.items()},
        auc_gains={
            name: {split: auc_gain(own, seeds[best][split]) for split, own in seeds[name].items()}
            for name in tested
        },
        diversity=pairwise_q(rivals),
    )


def spreads(seeds: Sequence[Predictions]) -> dict[str, Spread]:
    """Returns the mean and standard deviation of accuracy and macro-F1 over a model's seeds."""
    metrics = [headline_metrics(each.confusion) for each in seeds]
    return {name: Spread.of([each[name] for each in metrics]) for name in TITLES}
