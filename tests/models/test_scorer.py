"""The last step of every export, on fixed probabilities."""

import numpy as np
import tensorflow as tf

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.models.scorer import Scorer
from hatekeras.tasks import HATEFUL_OR_NOT, Task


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


def calibration(review_from, block_from=None, temperature=1.0, **others):
    policy = {"review_from": review_from, "block_from": block_from, "temperature": temperature}
    return Calibration.model_construct(**policy, **others)


def test_a_temperature_never_changes_the_label_of_three_classes():
    texts = ["0.31 0.68 0.01", "0.29 0.36 0.35", "0.29 0.70 0.01", "0.31 0.35 0.34"]
    outputs = scored(texts, threshold=0.3, calibration=calibration(0.5, temperature=3.0))
    assert outputs["label"].tolist() == [b"hateful", b"offensive", b"offensive", b"hateful"]
    assert np.argsort(outputs["hate_score"]).tolist() == [1, 3, 2, 0], "no threshold would do"


def test_the_strictest_decision_stands_and_names_its_cause():
    task = HATEFUL_OR_NOT.with_attributes(["insult", "threat"])
    threat = calibration(0.3, 0.6, attribute="threat")
    expected = {
        "0.9 0.1 1.0 0.2": ("allow", ""),
        "0.9 0.1 0.0 0.4": ("review", "threat"),
        "0.4 0.6 0.0 0.4": ("review", "hate"),
        "0.4 0.6 0.0 0.7": ("block", "threat"),
        "0.1 0.9 0.0 0.4": ("block", "hate"),
    }
    outputs = scored([*expected], task=task, calibration=calibration(0.5, 0.8, others=(threat,)))
    found = zip(outputs["decision"].astype(str), outputs["decided_by"].astype(str), strict=True)
    assert list(found) == list(expected.values())


def test_calibrating_an_attribute_alone_lets_no_hate_through():
    task = HATEFUL_OR_NOT.with_attributes(["insult", "threat"])
    threat = calibration(0.9, temperature=2.0, attribute="threat")
    outputs = scored(["0.1 0.9 0.9 0.9", "0.9 0.1 0.9 0.9"], task=task, calibration=threat)
    assert outputs["decision"].tolist() == [b"review", b"allow"]
    np.testing.assert_allclose(outputs["attributes"], [[0.9, 0.75]] * 2, atol=1e-6)
