from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from support.predictions import made_up_members

from hatekeras import HatekerasError
from hatekeras.ensembles.fitting import ablate, best_step, fit_ensemble
from hatekeras.ensembles.model import fuse
from hatekeras.ensembles.stacker import Stacker
from hatekeras.evaluation.metrics import main_metric
from hatekeras.layers import MeanFusion
from hatekeras.runs.manifests import Ensemble

FIXED = Ensemble(rule="stack", fitted={"c": 10, "class_weight_power": 1})


@pytest.mark.parametrize("shares", [(0.3, 0.7), (0.2, 0.5, 0.3)])
@pytest.mark.parametrize("features", ["probabilities", "decisions", "both"])
def test_the_layer_gives_scikit_learns_logistic_regression(shares, features):
    members = made_up_members([1, 2], shares=shares)
    columns = {
        "probabilities": [member.probabilities for member in members],
        "decisions": [np.eye(len(shares))[member.predicted] for member in members],
    }
    table = np.hstack(columns.get(features, columns["decisions"] + columns["probabilities"]))
    oracle = LogisticRegression(C=10, class_weight="balanced", tol=1e-9, max_iter=9999)
    expected = oracle.fit(table.astype(float), members[0].labels).predict_proba(table)
    layer = Stacker(FIXED.model_copy(update={"features": features}), members).fit()
    np.testing.assert_allclose(fuse(layer, members).probabilities, expected, atol=2e-3)


def test_least_squares_regresses_on_one_hot_targets():
    members = made_up_members([1, 2])
    # The last column of each member follows from the others.
    table = np.hstack([member.probabilities[:, :-1] for member in members]).astype(float)
    scores = LinearRegression().fit(table, np.eye(3)[members[0].labels]).predict(table).clip(0)
    layer = Stacker(Ensemble(rule="stack", learner="least-squares"), members).tuned().fit()
    expected = scores / scores.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(fuse(layer, members).probabilities, expected, atol=1e-4)


def test_it_learns_whom_to_trust():
    stacker = Stacker(Ensemble(rule="stack"), made_up_members([2, 0, -2])).tuned()
    fresh = made_up_members([2, 0, -2], seed=1)
    stacked = main_metric(fuse(stacker.fit(), fresh))
    assert stacked > main_metric(fresh[0]) > main_metric(fuse(MeanFusion(), fresh))
    good, noise, _ = stacker.influence()
    assert good.flips > 3 * noise.flips
    assert good.score_without < stacker.score() - 0.03 < noise.score_without


def test_its_own_figure_is_not_in_sample():
    stacker = Stacker(FIXED, made_up_members([0] * 25, rows=90))
    assert main_metric(fuse(stacker.fit(), stacker.members)) > 0.7
    assert stacker.score() < 0.5


@pytest.mark.parametrize("split", ["train", "test"])
def test_training_and_test_rows_are_refused(split):
    with pytest.raises(HatekerasError, match=f"cannot be fitted on {split} rows"):
        Stacker(FIXED, made_up_members([1], split=split))


def test_a_row_that_one_member_was_trained_on_is_never_fitted():
    first, second = made_up_members([1, 2])
    seen = np.arange(600) < 200
    fitted = Stacker(FIXED, [first, replace(second, seen=seen)]).fit()
    expected = Stacker(FIXED, [first.take(~seen), second.take(~seen)]).fit()
    np.testing.assert_array_equal(fitted.kernel, expected.kernel)
    with pytest.raises(HatekerasError, match="No validation row of class 'a' is new"):
        Stacker(FIXED, [first, replace(second, seen=first.labels == 0)])


def test_a_wider_beam_finds_what_the_greedy_search_misses():
    scores = {(0, 1, 2): 5, (0, 1): 6, (0, 2): 4, (1, 2): 3, (0,): 6, (1,): 2, (2,): 9}
    greedy = ablate(3, scores.get)
    assert greedy == [((0, 1, 2), 5), ((0, 1), 6), ((0,), 6)]
    assert best_step(greedy).members == (0,)
    assert best_step(ablate(3, scores.get, beam=2)) == ((2,), 9)


def test_the_search_drops_a_useless_member():
    members = dict(zip(["good", "noise", "fair"], made_up_members([2, 0, 2]), strict=True))
    fitted = fit_ensemble({"validation": members}, Ensemble(rule="mean"), beam=1)
    assert fitted.members == ["good", "fair"]
