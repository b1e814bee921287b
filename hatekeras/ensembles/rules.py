"""The layer for each `--rule`. Stored predictions go through the same layer as an export."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import keras
import numpy as np

from hatekeras.evaluation.predictions import Predictions
from hatekeras.layers import MaxFusion, MeanFusion, ProductFusion, StackingFusion, VoteFusion
from hatekeras.runs.manifests import Ensemble
from hatekeras.tasks import Task

_LINKS = {"logistic": "softmax", "least-squares": "linear"}
_RULES: dict[str, Callable[[Ensemble], keras.Layer]] = {
    "mean": lambda ensemble: MeanFusion(ensemble.member_weights),
    "max": lambda ensemble: MaxFusion(),
    "product": lambda ensemble: ProductFusion(),
    "vote": lambda ensemble: VoteFusion(),
    "stack": lambda ensemble: StackingFusion(ensemble.features, _LINKS[ensemble.learner]),
}


def fusion_layer(ensemble: Ensemble, members: int, task: Task) -> keras.Layer:
    layer = _RULES[ensemble.rule](ensemble)
    layer.build([(None, len(task.classes))] * members)
    return layer


def fuse(layer: keras.Layer, members: Sequence[Predictions]) -> Predictions:
    """Returns the ensemble's predictions, given its members' for the same rows."""
    return replace(
        members[0],
        probabilities=layer([member.probabilities for member in members]).numpy(),
        seen=np.any([member.seen for member in members], axis=0),
        threshold=None,
    )
