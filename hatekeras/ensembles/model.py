"""Builds an ensemble as one graph, with the fusion layer that also fuses stored predictions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from hatekeras.evaluation.predictions import Predictions
from hatekeras.layers import MaxFusion, MeanFusion, ProductFusion, StackingFusion, VoteFusion
from hatekeras.models.assembly import restore_model
from hatekeras.models.scorer import Scorer
from hatekeras.runs.manifests import Ensemble
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run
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


def joint_task(tasks: Sequence[Task]) -> Task:
    """Returns the ensemble's task, which has every attribute that any member has."""
    return tasks[0].with_attributes(name for task in tasks for name in task.attributes)


def fuse(layer: keras.Layer, members: Sequence[Predictions]) -> Predictions:
    """Returns the ensemble's predictions, given its members' for the same rows."""
    task = joint_task([member.task for member in members])
    # Each attribute gets an array of shape `(members that have it, 2, rows)`. The middle axis has
    # the scores and then the labels.
    found = [
        np.array([m.attribute(name) for m in members if name in m.task.attributes])
        for name in task.attributes
    ]
    return replace(
        members[0],
        task=task,
        attribute_scores=np.array([each[:, 0].mean(axis=0) for each in found]).T if found else None,
        attribute_labels=np.array([each[0, 1] for each in found]).T if found else None,
        probabilities=layer([member.probabilities for member in members]).numpy(),
        seen=np.any([member.seen for member in members], axis=0),
        threshold=None,
    )


@dataclass(eq=False)
class EnsembleModel(Scorer):
    """Each member preprocesses the raw text itself, and `fusion` combines their outputs."""

    task: Task
    members: Sequence[Scorer]
    fusion: keras.Layer

    def probabilities(self, text: tf.Tensor) -> tf.Tensor:
        classes, attributes = [], defaultdict(list)
        for member in self.members:
            own, others = member.split_probabilities(
                member.shifted(member.probabilities(text), text)
            )
            classes.append(tf.gather(own, member.task.columns_for(self.task), axis=1))
            for index, name in enumerate(member.task.attributes):
                attributes[name].append(others[:, index : index + 1])
        means = (tf.reduce_mean(attributes[name], axis=0) for name in self.task.attributes)
        return tf.concat([self.fusion(classes), *means], axis=1)

    def state(self) -> list[Any]:
        own = [variable.value for variable in self.fusion.variables]
        return [*own, *(part for member in self.members for part in member.state())]


def restore_scorer(run: Run) -> Scorer:
    """Returns the trained model of any run."""
    ensemble, task = run.manifest.ensemble, run.manifest.task
    if ensemble is None:
        single = restore_model(run)
        single.scripts, single.languages = run.manifest.scripts, run.manifest.languages
        single.language_shifts = run.manifest.language_shifts
        return single
    members = [find_member(run, member) for member in ensemble.members]
    fusion, weights = fusion_layer(ensemble, len(members), task), run.read_weights()
    for weight in fusion.weights:
        weight.assign(weights[weight.name])
    model = EnsembleModel(task, [restore_scorer(member) for member in members], fusion)
    # The ensemble uses its first member's language detector, as its manifest lists that member's
    # scripts and languages.
    model.detector = model.members[0].detector
    return model
