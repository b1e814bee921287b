"""Fits early exits to a trained transformer. `runs/exits.py` describes what they do.

A probe learns the network's own scores, so it needs texts and no labels.
"""

import logging
import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy.special import logit

from hatekeras.limits import to_bytes
from hatekeras.pretrained.weights import Floats
from hatekeras.runs.assets import Assets
from hatekeras.runs.exits import BLEND, Exits
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.run import Run
from hatekeras.scoring.onnx.building import probe_inputs
from hatekeras.tasks import Task
from hatekeras.training.probes import estimate, train_probe

logger = logging.getLogger(__name__)

MOST_TEXTS = 24_000
# Every token's states are kept in memory, so no more texts are read once they take this much.
_MOST_BYTES = 3e9
# One text in this many is kept from the probes' training, to set their limits by.
_ONE_CHECKED_IN = 3
# A score's floor is the lowest threshold for which the exits are safe to use. It is this value, or
# the model's own threshold if that is lower.
_FLOOR = 0.3
# A window that the whole network scores over a floor should not leave early. The exits' limits are
# set so that at most one in this many such windows does.
_ONE_LOST_IN = 400
# However good a probe is, a window leaves only if its logits are this far under the floors.
_LEAST_MARGIN = 1.0
# Each exit slows the windows that stay, so there are few.
_MOST_EXITS = 4
# Hate is harder to estimate than the attributes, so the classes' errors are multiplied by this.
_CLASS_WEIGHT = 2
_LEAST_SCORE = 1e-6


class Window(NamedTuple):
    """The whole network's scores for a window, and the `(tokens, width)` states at each depth."""

    scores: Floats
    states: dict[int, np.ndarray]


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
    # The last exit is two thirds of the way in, since a later one would save too little.
    last = Assets(run.checked_assets()).config.num_hidden_layers * 2 // 3
    count = min(last, _MOST_EXITS)
    if not (depths := [round(last * (index + 1) / count) for index in range(count)]):
        return {}
    logger.info("Fitting early exits on up to %s texts", f"{len(texts):,}")
    training, checking = _windows(run, Random(0).sample(texts, len(texts)), depths)
    return fit_probes(training, checking, run.manifest.task, floors, one_lost_in)


def _windows(
    run: Run, texts: Sequence[str], depths: Sequence[int]
) -> tuple[list[Window], list[Window]]:
    """Returns the windows to train the probes on, and the windows to set their limits by."""
    training: list[Window] = []
    checking: list[Window] = []
    size = 0
    for number, windows in enumerate(probe_inputs(run, map(to_bytes, texts), depths)):
        # The windows of one text overlap, so they stay together.
        part = training if number % _ONE_CHECKED_IN else checking
        for scores, states in windows:
            # Some encoders' states are too large for float16, but not for bfloat16.
            rounded = states.astype(tf.bfloat16.as_numpy_dtype)
            part.append(Window(scores, dict(zip(depths, rounded, strict=True))))
            size += rounded.nbytes
        if size > _MOST_BYTES:
            break
    return training, checking


def fit_probes(
    training: Sequence[Window],
    checking: Sequence[Window],
    task: Task,
    floors: dict[str, float],
    one_lost_in: int = _ONE_LOST_IN,
) -> Exits:
    """Trains a probe at each depth on `training`, and sets their limits on `checking`."""
    scores = np.array([window.scores for window in [*training, *checking]])
    all_logits, floor_logits = _as_logits(scores, task, floors)
    logits, checked_logits = np.vsplit(all_logits, [len(training)])
    must_stay = (checked_logits >= floor_logits).any(axis=1)
    if not (most_lost := int(must_stay.sum()) // one_lost_in):
        logger.warning(
            "The model gets no early exits. They need about %d training texts that score %.1f or "
            "more, and there are about %d.",
            one_lost_in * _ONE_CHECKED_IN,
            _FLOOR,
            must_stay.sum() * _ONE_CHECKED_IN,
        )
        return {}
    # Any exit can lose a window. So with few windows to check on, only the deepest exits are kept.
    depths = list(checking[0].states)[-most_lost:]
    weights = np.where(np.arange(logits.shape[1]) < len(task.classes), _CLASS_WEIGHT, 1)
    probes, excesses = {}, []
    for depth in depths:
        states = [window.states[depth] for window in training]
        probes[depth] = train_probe(states, logits, weights.astype(np.float32))
        estimates = estimate(probes[depth], [window.states[depth] for window in checking])
        excesses.append((estimates - floor_logits).max(axis=1))
    cuts = shared_cuts(np.array(excesses)[:, must_stay], most_lost)
    for depth, excess, cut in zip(depths, excesses, cuts, strict=True):
        # Half way through the blend, an exit's low estimate starts to outweigh the later blocks.
        offset = min(cut + BLEND / 2, -_LEAST_MARGIN)
        probes[depth] = probes[depth]._replace(limits=(floor_logits + offset).astype(np.float32))
        share = (excess <= offset - BLEND).mean()
        logger.info("After block %d, %.0f%% of those texts' windows can leave", depth, 100 * share)
    return probes


def shared_cuts(excesses: Floats, most_lost: int) -> Floats:
    """Returns the highest cut for each exit, such that together they lose at most `most_lost`.

    Each exit loses as many windows as the others. They often lose the same ones, which count once.

    Args:
        excesses: A row for each exit, and a column for each window that must stay. A window is lost
            if its excess over the floors, as any exit estimates it, is at or under that exit's cut.
    """
    ranks = excesses.argsort(axis=1).argsort(axis=1)
    lost_by_each = np.sort(ranks.min(axis=0))[most_lost]
    return np.sort(excesses, axis=1)[:, lost_by_each - 1]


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
