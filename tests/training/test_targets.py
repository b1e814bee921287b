import numpy as np

from hatekeras.data.corpus import UNLABELLED, Corpus
from hatekeras.tasks import Task
from hatekeras.training.targets import targets_of

NAN = np.nan
TASK = Task(classes=("hate", "rude", "fine"), hateful=("hate",), attributes=("insult", "threat"))


def corpus(labels, insult, **more):
    texts = np.array([f"text {n}" for n in range(len(labels))], object)
    splits, shares = np.full(len(labels), "train"), {"insult": np.array(insult, np.float32)}
    fields = {"ids": texts, "texts": texts, "labels": np.array(labels), "splits": splits}
    return Corpus(name="rows", task=TASK, attributes=shares, **fields, **more)


def test_a_missing_label_teaches_nothing_and_a_share_stays_a_share():
    targets = targets_of(corpus([0, UNLABELLED, 2], [NAN, 0.25, 0]), 0)
    assert targets.weights.tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 0]]
    assert targets.attributes[1:, 0].tolist() == [0.25, 0]


def test_a_starting_model_fills_only_what_is_not_labelled():
    starting_scores = np.array([[0.5, 0.25, 0.25, 0.75, NAN]] * 2, np.float32)
    targets = targets_of(corpus([2, UNLABELLED], [NAN, 0]), 0, starting_scores)
    assert targets.classes.tolist() == [[0, 0, 1], [0.5, 0.25, 0.25]]
    assert targets.attributes[:, 0].tolist() == [0.75, 0]
    assert targets.weights.tolist() == [[1, 1, 0]] * 2


def test_a_label_of_not_hateful_keeps_the_starting_models_split_of_the_other_classes():
    starting_scores = np.array([[0.6, 0.3, 0.1, 0, 0]] * 2, np.float32)
    targets = targets_of(corpus([2, 0], [0, 0], is_coarse=True), 0, starting_scores)
    np.testing.assert_allclose(targets.classes, [[0, 0.75, 0.25], [1, 0, 0]], atol=1e-5)
