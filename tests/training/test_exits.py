"""Fitting early exits."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from support import rude

import hatekeras
from hatekeras.runs.exits import BLEND, EXITS
from hatekeras.runs.run import Run
from hatekeras.tasks import Task
from hatekeras.training.exits import Window, fit_probes, shared_cuts
from hatekeras.training.probes import estimate

TASK = Task(classes=("hate", "neither", "offensive"), hateful=("hate",), attributes=("threat",))
FLOORS = {"hate": 0.3, "threat": 0.1}


def windows(count, seed):
    """Returns windows whose scores depend on their worst tokens, apart from some noise."""
    rng = np.random.default_rng(seed)
    causes = [rng.normal(size=(length, 12)) for length in rng.integers(2, 9, count)]
    worst = np.array([each[:, :3].max(axis=0) for each in causes])
    logits = 4 * worst - 9 + rng.normal(0, 0.7, (count, 3))
    classes = softmax(np.insert(logits[:, :2], 1, 0, axis=1), axis=1)
    scores = np.c_[classes, expit(logits[:, 2])].astype(np.float32)
    # A transformer's channels are mixtures of causes, and differ widely in mean and spread.
    mixing = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 12)))[0]
    states = [each @ mixing * np.geomspace(0.1, 30, 12) + 20 for each in causes]
    return [Window(row, {1: each, 2: each}) for row, each in zip(scores, states, strict=True)]


def fitted(count):
    return fit_probes(windows(2 * count, seed=0), windows(count, seed=2), TASK, FLOORS)


def test_new_windows_leave_only_if_every_score_is_low_and_keep_their_ranks():
    probe, new = fitted(3000)[2], windows(20_000, seed=1)
    scores = np.array([window.scores for window in new])
    logits = estimate(probe, [window.states[2] for window in new])
    leaves = (logits < probe.limits - BLEND).all(axis=1)
    must_stay = (scores[:, 1] <= 0.7) | (scores[:, 3] >= 0.1)
    assert leaves[~must_stay].mean() > 0.4
    assert leaves[must_stay].mean() < 0.003
    estimates = np.c_[softmax(logits[:, :3], axis=1), expit(logits[:, 3])][leaves]
    assert (estimates[:, [0, 3]].max(axis=0) < [0.15, 0.05]).all()
    ranks = pd.DataFrame(estimates).corrwith(pd.DataFrame(scores[leaves]), method="spearman")
    assert ranks.min() > 0.8


def test_a_window_that_two_exits_lose_counts_once():
    same, opposite = (
        [[1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 5, 6]],
        [[1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1]],
    )
    assert shared_cuts(np.array(same), most_lost=2).tolist() == [2, 2]
    assert shared_cuts(np.array(opposite), most_lost=2).tolist() == [1, 1]
    assert shared_cuts(np.array(opposite), most_lost=4).tolist() == [2, 2]


def test_few_high_scores_give_only_the_deepest_exit():
    assert list(fitted(1100)) == [2]


def test_too_few_high_scores_give_no_exits(caplog):
    assert fitted(200) == {}
    assert "gets no early exits" in caplog.text


def test_a_model_that_cannot_have_exits_is_refused_before_training(plan_for):
    with pytest.raises(hatekeras.HatekerasError, match="has a network for each fold"):
        plan_for("bert", {"training.early_exits": True, "training.folds": 2})


@pytest.mark.slow
@pytest.mark.usefixtures("plain_graphs")
def test_a_recipe_fits_exits_and_adapting_fits_them_again_or_drops_them(encoder_folder, tmp_path):
    rows = pd.concat([rude.rows("label", first=400 * n) for n in range(8)], ignore_index=True)
    settings = {"training.early_exits": True, "training.learning_rate": 0.01, "encoder.dropout": 0}
    options = {"workdir": tmp_path, "epochs": 3}
    first = hatekeras.fit("bert", rows, encoder=encoder_folder, settings=settings, **options)
    classifier, texts = hatekeras.load(first.export_path), rows["text"][:40]
    quick, whole = (each.outputs(texts) for each in (classifier, classifier.without_exits()))
    assert quick["label"].tolist() == whole["label"].tolist()
    assert (quick["hate_score"] != whole["hate_score"]).tolist() == list(
        whole["label"] == "not_hateful"
    )

    options |= {"start_from": first.path, "epochs": 1}
    again = hatekeras.fit(data=rows, name="again", **options)
    assert hatekeras.load(again.export_path).uses_exits
    kernels = (Run.open(run.path).read_exits()[1].output_kernel for run in (first, again))
    assert not np.array_equal(*kernels)
    without = hatekeras.fit(
        data=rows, name="without", settings={"training.early_exits": False}, **options
    )
    assert not hatekeras.load(without.export_path).uses_exits
    assert not (without.path / EXITS).exists()
