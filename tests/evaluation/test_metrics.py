from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.predictions import made_up_members

from hatekeras.data.catalog import load_dataset
from hatekeras.data.entries import read_entry
from hatekeras.evaluation.metrics import compute_metrics, headline_metrics
from hatekeras.evaluation.predictions import Predictions
from hatekeras.tasks import Task
from hatekeras.training.monitoring import monitored_metrics

TASK = Task(classes=("a", "b", "c"), hateful=("a",))


def measure(truth, predicted, task=TASK, sources=None):
    ids = np.array([f"{source}:{row}" for row, source in enumerate(sources or "x" * len(truth))])
    probabilities = np.eye(len(task.classes))[predicted]
    return compute_metrics(
        Predictions(task, "test", ids, np.array(truth), probabilities, ids == ""), "made-up"
    )


def test_metrics_worked_out_on_paper():
    metrics = measure([0, 0, 1, 1, 1, 2], [0, 1, 1, 1, 1, 1])
    assert metrics.confusion_matrix == [[1, 1, 0], [0, 3, 0], [0, 1, 0]]
    assert vars(metrics.per_class["b"]) == pytest.approx(
        {"precision": 0.6, "recall": 1, "f1": 0.75, "n": 3}
    )
    names = ("n", "accuracy", "macro_f1", "macro_precision", "macro_recall")
    assert [getattr(metrics, name) for name in names] == pytest.approx(
        [6, 4 / 6, 17 / 36, 1.6 / 3, 0.5]
    )
    assert vars(metrics.majority_baseline) == pytest.approx(
        {"label": "b", "accuracy": 0.5, "macro_f1": 2 / 9}
    )


def test_the_interval_matches_resampling_the_rows():
    rng = np.random.default_rng(1)
    truth = rng.choice(3, 500, p=[0.1, 0.7, 0.2])
    predicted = np.where(rng.random(500) < 0.7, truth, rng.choice(3, 500))
    draws = rng.choice(500, (600, 500))
    scores = [f1_score(truth[rows], predicted[rows], average="macro") for rows in draws]
    assert measure(truth, predicted).intervals["macro_f1"] == pytest.approx(
        np.quantile(scores, [0.025, 0.975]), abs=0.006
    )


def test_always_answering_offensive_scores_029_on_davidson(public_data):
    labels = load_dataset("davidson").labels
    answers = np.ones_like(labels)
    metrics = measure(labels, answers)
    assert (round(metrics.accuracy, 3), round(metrics.macro_f1, 2)) == (0.774, 0.29)
    assert metrics.majority_baseline.macro_f1 == metrics.macro_f1
    # Scored as "not hateful" against the rest, it gets the F1 of Mnassri's stacking row.
    assert f1_score(labels > 0, answers > 0) == pytest.approx(0.9706, abs=0.001)


def test_a_class_that_never_occurs_does_not_count():
    truth, predicted = [0, 0, 1, 1], [0, 1, 1, 1]
    metrics = measure(truth, predicted)
    assert metrics.macro_f1 == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert metrics.macro_recall == 0.75


def test_each_source_is_measured_on_its_own_classes():
    metrics = measure([0, 1, 1, 2, 2], [0, 1, 0, 2, 2], sources="ppqqq").per_source
    assert vars(metrics["p"]) == {"n": 2, "accuracy": 1, "macro_f1": 1}
    assert vars(metrics["q"]) == pytest.approx({"n": 3, "accuracy": 2 / 3, "macro_f1": 0.5})


def test_task_b_is_measured_as_its_organisers_do():
    entry = read_entry("hateval-en-b")
    bits = np.array([list(map(int, code)) for code in entry.labels])
    assert tuple(entry.labels.values()) == entry.task.classes
    truth, predicted = np.random.default_rng(0).integers(5, size=(2, 200))
    metrics = measure(truth, predicted, entry.task)
    assert metrics.exact_match_ratio == (bits[truth] == bits[predicted]).all(axis=1).mean()
    for column, facet in enumerate(entry.label_columns):
        expected = f1_score(bits[truth, column], bits[predicted, column], average="macro")
        assert metrics.facet_f1[facet] == pytest.approx(expected)


def test_the_mean_over_sources_passes_over_a_small_one():
    (member,) = made_up_members([1])
    names = np.repeat(["large", "other", "tiny"], [450, 145, 5])
    mixed = replace(member, ids=np.array([f"{name}:{n}" for n, name in enumerate(names)], object))
    scores = [
        headline_metrics(member.take(names == n).confusion)["macro_f1"] for n in ("large", "other")
    ]
    found = monitored_metrics(mixed, "source_macro_f1")
    assert found["source_macro_f1"] == pytest.approx(np.mean(scores))
