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
from hatekeras.training.exits import fit_probes

TASK = Task(classes=("hate", "neither", "offensive"), hateful=("hate",), attributes=("threat",))
FLOORS = {"hate": 0.3, "threat": 0.1}


def windows(count, seed):
    """Returns states, and scores that they explain apart from some noise."""
    rng = np.random.default_rng(seed)
    causes = rng.normal(size=(count, 12))
    logits = 3 * causes[:, :3] - 5 + rng.normal(0, 0.7, (count, 3))
    classes = softmax(np.insert(logits[:, :2], 1, 0, axis=1), axis=1)
    # A transformer's channels differ widely in their mean and their spread.
    states = causes * np.geomspace(0.1, 30, 12) + 20
    return states.astype(np.float32), np.c_[classes, expit(logits[:, 2])].astype(np.float32)


def fitted(count):
    states, scores = windows(count, seed=0)
    return fit_probes({2: states}, scores, np.arange(count) % 3, TASK, FLOORS)


def test_new_windows_leave_only_if_every_score_is_low_and_keep_their_ranks():
    probe, (states, scores) = fitted(9000)[2], windows(20_000, seed=1)
    hidden = np.maximum(states @ probe.input_kernel + probe.hidden_bias, 0)
    logits = hidden @ probe.output_kernel + probe.output_bias
    leaves = (logits < probe.limits - BLEND).all(axis=1)
    must_stay = (scores[:, 1] <= 0.7) | (scores[:, 3] >= 0.1)
    assert leaves[~must_stay].mean() > 0.4
    assert leaves[must_stay].mean() < 0.003
    estimates = np.c_[softmax(logits[:, :3], axis=1), expit(logits[:, 3])][leaves]
    assert (estimates[:, [0, 3]].max(axis=0) < [0.15, 0.05]).all()
    ranks = pd.DataFrame(estimates).corrwith(pd.DataFrame(scores[leaves]), method="spearman")
    assert ranks.min() > 0.8


def test_too_few_high_scores_give_no_exits(caplog):
    assert fitted(600) == {}
    assert "gets no early exits" in caplog.text


def test_a_model_that_cannot_have_exits_is_refused_before_training(plan_for):
    with pytest.raises(hatekeras.HatekerasError, match="has a network for each fold"):
        plan_for("bert", {"training.early_exits": True, "training.folds": 2})


@pytest.mark.slow
@pytest.mark.usefixtures("plain_graphs")
def test_a_recipe_fits_exits_and_adapting_fits_them_again_or_drops_them(encoder_folder, tmp_path):
    rows = pd.concat([rude.rows("label", first=400 * n) for n in range(5)], ignore_index=True)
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
