"""Fits an ensemble to its members' predictions: its weights, its members and its threshold."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import keras

from hatekeras.ensembles.model import fuse, fusion_layer
from hatekeras.ensembles.stacker import FITTING_SPLITS, Stacker
from hatekeras.evaluation.comparison import AblationStep, BySplit, Influence
from hatekeras.evaluation.metrics import main_metric
from hatekeras.evaluation.predictions import Predictions, best_threshold
from hatekeras.runs.manifests import Ensemble

logger = logging.getLogger(__name__)


class Fitted(NamedTuple):
    """A fitted ensemble. `members` are those kept, and `predictions` are keyed by split."""

    ensemble: Ensemble
    members: list[str]
    layer: keras.Layer
    predictions: dict[str, Predictions]
    ablation: list[AblationStep] | None
    influence: dict[str, Influence] | None


def fit_ensemble(members: BySplit, ensemble: Ensemble, beam: int | None = None) -> Fitted:
    """Fits the ensemble. With `beam`, a beam search of that width chooses the members to keep."""
    names = list(members["validation"])
    stacker = _stacker(members, ensemble) if ensemble.rule == "stack" else None
    ablation = influence = None
    if beam:
        chosen, ablation = _search(members, ensemble, stacker, beam)
        names = [names[index] for index in chosen]
        stacker = stacker and stacker.of_members(chosen).tuned()
        logger.info("The search keeps %s", ", ".join(names))
    task = members["validation"][names[0]].task
    layer = stacker.fit() if stacker else fusion_layer(ensemble, len(names), task)
    predictions = {
        split: fuse(layer, [by_name[name] for name in names]) for split, by_name in members.items()
    }
    if stacker:
        ensemble = stacker.ensemble
        predictions[str(ensemble.fit_on)] = stacker.cross_validated()
        if len(names) > 1:
            influence = dict(zip(names, stacker.influence(), strict=True))
    if ensemble.tune_threshold:
        threshold = best_threshold(predictions["validation"])
        predictions = {split: replace(p, threshold=threshold) for split, p in predictions.items()}
    return Fitted(ensemble, names, layer, predictions, ablation, influence)


def _stacker(members: BySplit, ensemble: Ensemble) -> Stacker:
    split = ensemble.fit_on or next(split for split in FITTING_SPLITS if split in members)
    stacker = Stacker(ensemble.model_copy(update={"fit_on": split}), list(members[split].values()))
    logger.info("Fitting the stacker on %s %s rows", f"{stacker.usable.sum():,}", split)
    if repeats := (~stacker.usable).sum():
        logger.info("Rows left out because a member was trained on their text: %d", repeats)
    return stacker.tuned()


def _search(
    members: BySplit, ensemble: Ensemble, stacker: Stacker | None, beam: int
) -> tuple[tuple[int, ...], list[AblationStep]]:
    names, validation = zip(*members["validation"].items(), strict=True)

    def score(chosen: Sequence[int]) -> float:
        if stacker:
            return stacker.of_members(chosen).score()
        layer = fusion_layer(ensemble, len(chosen), validation[0].task)
        return main_metric(fuse(layer, [validation[index] for index in chosen]))

    steps = ablate(len(names), score, beam)
    listed = [AblationStep(members=[names[i] for i in kept], score=score) for kept, score in steps]
    return best_step(steps).members, listed


Subset = tuple[int, ...]


class Step(NamedTuple):
    members: Subset
    score: float


def ablate(count: int, score: Callable[[Subset], float], beam: int = 1) -> list[Step]:
    """Drops members one at a time, and returns the best subset found of each size, largest first.

    Args:
        count: The number of members.
        score: Rates a subset of their indices. Higher is better.
        beam: How many subsets of each size are searched further.
    """
    kept = [Step(tuple(range(count)), score(tuple(range(count))))]
    steps = list(kept)
    for size in reversed(range(1, count)):
        smaller = {subset for step in kept for subset in combinations(step.members, size)}
        scored = [Step(subset, score(subset)) for subset in sorted(smaller)]
        kept = sorted(scored, key=lambda step: -step.score)[:beam]
        steps.append(kept[0])
    return steps


def best_step(steps: list[Step]) -> Step:
    """Returns the step with the highest score and, of those, the fewest members."""
    return max(reversed(steps), key=lambda step: step.score)
