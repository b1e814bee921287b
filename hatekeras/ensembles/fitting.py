"""Fits an ensemble to its members' predictions: its weights, its members and its threshold."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import keras

from hatekeras.ensembles.ablation import ablate, best_step
from hatekeras.ensembles.rules import fuse, fusion_layer
from hatekeras.ensembles.stacker import FITTING_ROLES, Stacker
from hatekeras.evaluation.comparison import ByRole, Comparison
from hatekeras.evaluation.metrics import main_figure
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.thresholds import best_threshold
from hatekeras.runs.manifests import Ensemble

logger = logging.getLogger(__name__)


class Fitted(NamedTuple):
    """`members` are those that were kept, and `predictions` are by split role."""

    ensemble: Ensemble
    members: list[str]
    layer: keras.Layer
    predictions: dict[str, Predictions]
    findings: Comparison


def fit_ensemble(members: ByRole, ensemble: Ensemble, beam: int | None = None) -> Fitted:
    """With a `beam`, members are dropped by an ablation search of that width."""
    names = list(members["validation"])
    stacker = _stacker(members, ensemble) if ensemble.rule == "stack" else None
    findings: Comparison = {}
    if beam:
        chosen, findings["ablation"] = _search(members, ensemble, stacker, beam)
        names = [names[index] for index in chosen]
        stacker = stacker and stacker.of_members(chosen).tuned()
        logger.info("The search keeps %s", ", ".join(names))
    task = members["validation"][names[0]].task
    layer = stacker.fit() if stacker else fusion_layer(ensemble, len(names), task)
    predictions = {
        role: fuse(layer, [by_name[name] for name in names]) for role, by_name in members.items()
    }
    if stacker:
        ensemble = stacker.ensemble
        predictions[str(ensemble.fit_on)] = stacker.cross_validated()
        if len(names) > 1:
            findings["influence"] = dict(zip(names, stacker.influence(), strict=True))
    if ensemble.tune_threshold:
        threshold = best_threshold(predictions["validation"])
        predictions = {role: replace(p, threshold=threshold) for role, p in predictions.items()}
    return Fitted(ensemble, names, layer, predictions, findings)


def _stacker(members: ByRole, ensemble: Ensemble) -> Stacker:
    role = ensemble.fit_on or next(role for role in FITTING_ROLES if role in members)
    stacker = Stacker(ensemble.model_copy(update={"fit_on": role}), list(members[role].values()))
    logger.info("Fitting the stacker on %s %s rows", f"{stacker.usable.sum():,}", role)
    if repeats := (~stacker.usable).sum():
        logger.info("Rows left out because a member was trained on their text: %d", repeats)
    return stacker.tuned()


def _search(
    members: ByRole, ensemble: Ensemble, stacker: Stacker | None, beam: int
) -> tuple[tuple[int, ...], list[dict[str, object]]]:
    names, validation = zip(*members["validation"].items(), strict=True)

    def score(chosen: Sequence[int]) -> float:
        if stacker:
            return stacker.of_members(chosen).score()
        layer = fusion_layer(ensemble, len(chosen), validation[0].task)
        return main_figure(fuse(layer, [validation[index] for index in chosen]))

    steps = ablate(len(names), score, beam)
    listed = [{"members": [names[i] for i in step.members], "score": step.score} for step in steps]
    return best_step(steps).members, listed
