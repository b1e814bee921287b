"""Fits early exits to a trained transformer. `runs/exits.py` describes what they do.

A probe learns the network's own scores, so it needs texts and no labels.
"""

import logging
import math
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from hatekeras.limits import to_bytes
from hatekeras.pretrained.weights import Floats
from hatekeras.runs.assets import Assets
from hatekeras.runs.exits import BLEND, Exits, Probe
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.run import Run
from hatekeras.scoring.onnx.building import probe_inputs
from hatekeras.scoring.onnx.quantising import quantise_rows
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)

MOST_TEXTS = 12_000
# The exits serve any threshold from this score up, and the model's own if those are lower.
_FLOOR = 0.3
# The exits together may let out one in this many of the windows that have a score over its floor.
_ONE_LOST_IN = 400
# However good a probe is, a window leaves only if its logits are this far under the floors.
_LEAST_MARGIN = 1.0
# Each exit slows the windows that stay, so there are few. The last is two thirds of the way in.
_BLOCKS_PER_EXIT, _MOST_EXITS, _LAST_PLACE = 3, 4, 2 / 3
_FOLDS, _UNITS_PER_FOLD = 3, 16
# Hate is harder to estimate than the attributes, so the classes' errors are multiplied by this.
_CLASS_WEIGHT = 2
_LEAST_SCORE, _LEAST_DEVIATION = 1e-6, 1e-3


def floors_of(manifest: Manifest) -> dict[str, float]:
    """Returns the lowest threshold that exits must serve, for hate and for each attribute."""
    floors = dict.fromkeys(("hate", *manifest.task.attributes), _FLOOR)
    own = [(name or "hate", min(each)) for name, each in manifest.rules.thresholds.items()]
    for name, threshold in [*own, ("hate", manifest.threshold or _FLOOR)]:
        floors[name] = min(floors[name], max(threshold, _LEAST_SCORE))
    return floors


def fit_exits(
    run: Run, texts: Sequence[str], floors: dict[str, float], one_lost_in: int = _ONE_LOST_IN
) -> Exits:
    """Returns exits for a run, or none if too few of `texts` score high enough to set limits by."""
    blocks = Assets(run.checked_assets()).config.num_hidden_layers
    count = min(max(blocks // _BLOCKS_PER_EXIT, 1), _MOST_EXITS, blocks - 1)
    depths = [round(blocks * _LAST_PLACE * (index + 1) / count) for index in range(count)]
    logger.info("Fitting early exits on %s texts", f"{len(texts):,}")
    owners, scores, inputs = probe_inputs(run, map(to_bytes, texts), depths)
    # The windows of one text overlap, so they share a fold.
    folds = np.array(owners) % _FOLDS
    return fit_probes(
        dict(zip(depths, inputs, strict=True)),
        scores,
        folds,
        run.manifest.task,
        floors,
        one_lost_in,
    )


def fit_probes(
    inputs: dict[int, Floats],
    scores: Floats,
    folds: NDArray[np.int64],
    task: Task,
    floors: dict[str, float],
    one_lost_in: int = _ONE_LOST_IN,
) -> Exits:
    """Fits a probe to the inputs at each depth. Each array has a row for each window."""
    logits, floor_logits = _as_logits(scores, task, floors)
    must_stay = (logits >= floor_logits).any(axis=1)
    needed = one_lost_in * max(len(inputs), 1)
    # `lost` is how many of those windows each exit may let out.
    if not (lost := must_stay.sum() // needed):
        logger.warning(
            "The model gets no early exits. They need %d training texts that score %.1f or more, "
            "and there are %d.",
            *(needed, _FLOOR, must_stay.sum()),
        )
        return {}
    weights = np.where(np.arange(scores.shape[1]) < len(task.classes), _CLASS_WEIGHT, 1)
    exits = {}
    for depth, states in inputs.items():
        layers, estimates = _cross_fit(states, logits, folds, weights.astype(np.float32))
        excess = (estimates - floor_logits).max(axis=1)
        # Half way through the blend, an exit's low estimate starts to outweigh the later blocks.
        offset = min(np.sort(excess[must_stay])[lost - 1] + BLEND / 2, -_LEAST_MARGIN)
        exits[depth] = Probe._make([*layers, (floor_logits + offset).astype(np.float32)])
        share = (excess <= offset - BLEND).mean()
        logger.info("After block %d, %.0f%% of those texts' windows can leave", depth, 100 * share)
    return exits


def _as_logits(scores: Floats, task: Task, floors: dict[str, float]) -> tuple[Floats, Floats]:
    """Returns the logits of the scores, and the logit of each one's floor.

    A class's logit is relative to that of the commonest harmless class. Only a window of that class
    can leave, so that an exit keeps the label as well as the decision.
    """
    count = len(task.classes)
    classes, attributes = np.hsplit(scores.clip(_LEAST_SCORE, 1 - _LEAST_SCORE), [count])
    harmless = np.where(np.isin(task.classes, task.hateful), -1, classes.mean(axis=0)).argmax()
    logits = np.hstack([np.log(classes / classes[:, [harmless]]), logit(attributes)])
    # The other classes share the hate score's floor, so their sum stays under it.
    of_classes = np.full(count, logit(floors["hate"]) - math.log(count - 1))
    of_classes[harmless] = np.inf
    return logits, np.append(of_classes, logit([floors[name] for name in task.attributes]))


def _cross_fit(
    states: Floats, logits: Floats, folds: NDArray[np.int64], weights: Floats
) -> tuple[list[np.ndarray], Floats]:
    """Fits one small network for each fold, on the other folds' rows.

    Returns:
        The weights of the probe, which is the mean of those networks, in the order of `Probe`. And
        each row's logits, as estimated by the network that was not fitted on it.
    """
    mean, deviation = states.mean(axis=0), states.std(axis=0) + _LEAST_DEVIATION
    states, centre = (states - mean) / deviation, logits.mean(axis=0)
    targets, estimates, networks = (logits - centre) * weights, np.zeros_like(logits), []
    for fold in range(_FOLDS):
        network = MLPRegressor(
            hidden_layer_sizes=_UNITS_PER_FOLD,
            alpha=5,
            max_iter=20,
            batch_size=128,
            random_state=fold,
        )
        # Training is stopped early on purpose, which scikit-learn warns of.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            networks.append(network.fit(states[folds != fold], targets[folds != fold]))
        estimates[folds == fold] = network.predict(states[folds == fold]) / weights + centre
    kernel, scales = quantise_rows(np.hstack([each.coefs_[0] for each in networks]))
    # The standardisation of the inputs and of the targets is folded into the weights.
    scales = scales[:, 0] / deviation
    bias = np.hstack([each.intercepts_[0] for each in networks]) - (mean * scales) @ kernel
    output_kernel = np.vstack([each.coefs_[1] for each in networks]) / (_FOLDS * weights)
    output_bias = np.mean([each.intercepts_[1] for each in networks], axis=0) / weights + centre
    return [scales, kernel, bias, output_kernel, output_bias], estimates
