"""Compares several models' predictions for the same rows."""

from collections.abc import Iterator, Mapping

from hatekeras.evaluation.diversity import Diversity, pairwise_q, q_text
from hatekeras.evaluation.metrics import TITLES, headline_metrics, main_metric
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.significance import Gain, paired_difference
from hatekeras.records import Displayable, Omitted, Record, Section, notes

# By split, then by the model's name.
BySplit = Mapping[str, Mapping[str, Predictions]]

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
    """How many of a stacker's decisions flip without a member, and its score after a refit."""

    flips: int
    rows: int
    score_without: float


class Comparison(Displayable, Record):
    """Models on the same data, side by side.

    Attributes:
        metric: The metric used for `best` and `gains`.
        best: The best model on validation, not counting a challenger such as an ensemble.
        models: Accuracy and macro-F1, by model and then by split.
        gains: The lead over `best`, by model and then by split.
    """

    metric: str
    best: str
    models: dict[str, dict[str, dict[str, float]]]
    gains: dict[str, dict[str, Gain]]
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
            [model, *(f"{self.models[model][split][k]:.4f}" for split, k in columns), *cost.cells]
            for model, cost in self.costs.items()
        ]
        yield Section("", ["run", *titles, "parameters", "MB", "texts/s"], rows)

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

        for name, gains in self.gains.items():
            yield Section(f"{name} against {self.best}, the best on validation, in {metric}:")
            for split, gain in gains.items():
                interval = "95% interval {:+.4f} to {:+.4f}".format(*gain.interval)
                yield Section(f"  {split:10}  {gain.difference:+.4f} ({interval}): {gain.verdict}")
        yield from notes(self.caveats)


def compare_predictions(models: BySplit, challenger: str | None = None) -> Comparison:
    """Compares models with the best one. Given a `challenger`, only its gain is computed."""
    models = {
        split: {name: each.labelled for name, each in of.items()} for split, of in models.items()
    }
    validation = models["validation"]
    rivals = [name for name in validation if name != challenger]
    best = max(rivals, key=lambda name: main_metric(validation[name]))
    challengers = [challenger] if challenger else [name for name in rivals if name != best]
    compared = {split: models[split] for split in COMPARED_SPLITS}
    return Comparison(
        metric=validation[best].task.main_metric,
        best=best,
        models={
            name: {split: headline_metrics(of[name].confusion) for split, of in compared.items()}
            for name in validation
        },
        gains={
            name: {split: paired_difference(of[name], of[best]) for split, of in compared.items()}
            for name in challengers
        },
        diversity=pairwise_q({name: validation[name] for name in rivals}),
    )
