"""An ensemble as one graph from raw strings to probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
import tensorflow as tf

from hatekeras.ensembles.rules import fusion_layer
from hatekeras.models.assembly import restore_model
from hatekeras.models.scorer import Scorer
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run
from hatekeras.tasks import Task


@dataclass(eq=False)
class EnsembleModel(Scorer):
    """Each member reads the raw text in its own way, and `fusion` joins their answers."""

    task: Task
    members: Sequence[Scorer]
    fusion: keras.Layer

    def probabilities(self, text: tf.Tensor) -> tf.Tensor:
        return self.fusion([member.probabilities(text) for member in self.members])

    def state(self) -> list[Any]:
        own = [variable.value for variable in self.fusion.variables]
        return [*own, *(part for member in self.members for part in member.state())]


def restore_scorer(run: Run) -> Scorer:
    """Returns the trained model of any run."""
    ensemble, task = run.manifest.ensemble, run.manifest.task
    if ensemble is None:
        return restore_model(run)
    members = [find_member(run, member) for member in ensemble.members]
    fusion, weights = fusion_layer(ensemble, len(members), task), run.read_weights()
    for weight in fusion.weights:
        weight.assign(weights[weight.name])
    return EnsembleModel(task, [restore_scorer(member) for member in members], fusion)
