"""The last step of every export, on fixed probabilities."""

import numpy as np
import tensorflow as tf

from hatekeras.evaluation.calibration.policy import DecisionPolicy
from hatekeras.models.scorer import Scorer
from hatekeras.tasks import Task


class Fixed(Scorer):
    """Reads a text such as "0.2 0.5 0.3" as its own probabilities."""

    task = Task(classes=("hateful", "offensive", "neither"), hateful=("hateful",))

    def state(self):
        return []

    def probabilities(self, text):
        return tf.strings.to_number(tf.strings.split(text).to_tensor())


def scored(texts, **fields):
    scorer = Fixed()
    vars(scorer).update(fields)
    return {name: each.numpy() for name, each in scorer.score(tf.constant(texts)).items()}


def test_a_temperature_never_changes_the_label_of_three_classes():
    texts = ["0.31 0.68 0.01", "0.29 0.36 0.35", "0.29 0.70 0.01", "0.31 0.35 0.34"]
    policy = DecisionPolicy(temperature=3.0, review_from=0.5, block_from=None)
    outputs = scored(texts, threshold=0.3, policy=policy)
    assert outputs["label"].tolist() == [b"hateful", b"offensive", b"offensive", b"hateful"]
    assert np.argsort(outputs["hate_score"]).tolist() == [1, 3, 2, 0], "no threshold would do"
