from contextlib import suppress

import numpy as np
import pytest
from scipy.special import expit

from hatekeras import HatekerasError
from hatekeras.evaluation.calibration.fitting import fit_calibration
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.evaluation.calibration.temperature import calibration_error, temper


def overconfident(rows, share=0.5, seed=0):
    """Scores whose log-odds are three times the true ones, at a share of a half."""
    rng = np.random.default_rng(seed)
    is_hateful = rng.random(rows) < share
    scores = expit(3 * rng.normal(np.where(is_hateful, 4.5, -4.5), 3))
    return np.stack([1 - scores, scores], axis=1), is_hateful


def calibrated(rows=20_000, **goal):
    probabilities, is_hateful = overconfident(rows)
    return fit_calibration(
        probabilities, [1], is_hateful, Goal(**goal), "made-up", temperature=None
    )


def test_the_calibration_error_by_hand():
    scores, is_hateful = np.array([0.05, 0.05, 0.9, 1.0]), np.array([False, False, True, False])
    assert calibration_error(scores, is_hateful) == pytest.approx((0.05 + 0.45) / 2)


def test_the_temperature_undoes_overconfidence():
    found = calibrated()
    assert found.temperature == pytest.approx(3, rel=0.05)
    assert found.calibration_error["after"] < 0.01 < 0.03 < found.calibration_error["before"]
    assert (found.review_from, found.block_from) == (0.5, None)


def test_a_temperature_that_would_raise_the_error_is_not_kept():
    # Two sure mistakes weigh much in the likelihood, and little in the calibration error.
    scores = np.repeat([1e-9, 0.1, 0.9], [20, 500, 500])
    is_hateful = np.concatenate([np.arange(20) < 2, np.arange(500) < 50, np.arange(500) < 450])
    sides = np.stack([1 - scores, scores], axis=1)
    assert fit_calibration(sides, [1], is_hateful, Goal(), "", temperature=None).temperature == 1


def test_the_goal_holds_on_new_traffic_with_the_users_share_of_hate():
    found = calibrated(precision=0.8, recall=0.9, hate_share=0.02)
    probabilities, is_hateful = overconfident(400_000, share=0.02, seed=1)
    scores = temper(probabilities, found.temperature)[:, 1]
    blocked, flagged = scores >= found.block_from, scores >= found.review_from
    measured = {
        "block_precision": is_hateful[blocked].mean(),
        "recall": flagged[is_hateful].mean(),
        "review_share": (flagged & ~blocked).mean(),
    }
    assert measured["block_precision"] > 0.8
    assert blocked[is_hateful].mean() > 0.25, "blocking next to nothing would be precise too"
    assert 0.9 < measured["recall"] < 0.92
    for name, value in measured.items():
        low, high = found.expected[name].interval
        assert low < value < high < low + 0.15, name


def test_rare_hate_makes_a_good_model_mostly_wrong():
    is_hateful = np.arange(20_000) < 10_000
    scores = np.where((np.arange(20_000) % 10 > 0) == is_hateful, 0.9, 0.1)
    probabilities = np.stack([1 - scores, scores], axis=1)
    found = fit_calibration(probabilities, [1], is_hateful, Goal(hate_share=0.02), "made-up")
    assert found.expected["flagged_precision"].value == pytest.approx(0.155, abs=0.001)
    with pytest.raises(HatekerasError, match=r"out of reach where 2% .* is 14\.\d%"):
        fit_calibration(
            probabilities, [1], is_hateful, Goal(precision=0.5, hate_share=0.02), "made-up"
        )


def test_a_review_budget_is_spent_and_not_passed():
    found = calibrated(review_budget=0.03, precision=0.8, hate_share=0.02)
    assert 0.026 < found.expected["review_share"].value <= 0.03


def test_a_recall_that_the_budget_cannot_pay_for():
    with pytest.raises(HatekerasError, match=r"out of reach .* takes a budget of"):
        calibrated(review_budget=0.02, recall=0.99, hate_share=0.02)


def test_a_few_rows_with_no_mistake_do_not_promise_a_perfect_precision():
    is_hateful = np.arange(60) < 30
    probabilities = np.where(is_hateful[:, None], [0.0, 1.0], [1.0, 0.0])
    with pytest.raises(HatekerasError, match="out of reach"):
        fit_calibration(probabilities, [1], is_hateful, Goal(precision=0.9, hate_share=0.02), "few")


def test_a_model_that_flags_nothing_still_gets_finite_figures():
    probabilities, is_hateful = np.tile([0.9, 0.1], (100, 1)), np.arange(100) < 20
    found = fit_calibration(probabilities, [1], is_hateful, Goal(), "made-up")
    assert found.expected["recall"].value == 0
    assert np.isfinite([each.interval for each in found.expected.values()]).all()


def test_too_few_hateful_examples():
    with pytest.raises(HatekerasError, match=r"Too few hateful examples .* Pass --data"):
        calibrated(rows=12)


def site(rng, rows, share, unreadable=0.0):
    """Returns a model's probabilities, the truth, and which texts it cannot read."""
    is_hateful = rng.random(rows) < share
    scores = expit(rng.normal(np.where(is_hateful, 2, -2), 1.8))
    return np.stack([1 - scores, scores], axis=1), is_hateful, rng.random(rows) < unreadable


def is_met(found, probabilities, is_hateful, unreadable):
    scores, goal = temper(probabilities, found.temperature)[:, 1], found.goal
    blocked = scores >= (found.block_from or 2)
    flagged = (scores >= found.review_from) | unreadable
    return (
        (not goal.precision or is_hateful[blocked].mean() >= goal.precision)
        and flagged[is_hateful].mean() >= (goal.recall or 0)
        and (flagged & ~blocked).mean() <= (goal.review_budget or 1)
    )


@pytest.mark.parametrize(
    ("goal", "unreadable"),
    [
        ({"precision": 0.8}, 0),
        ({"recall": 0.8}, 0),
        ({"review_budget": 0.1}, 0),
        ({"review_budget": 0.3}, 0.2),
        ({"precision": 0.3, "recall": 0.7, "hate_share": 0.05}, 0),
        ({"recall": 0.6, "review_budget": 0.4, "hate_share": 0.05}, 0.1),
    ],
    ids=str,
)
def test_a_goal_holds_on_fresh_rows_nine_times_in_ten(goal, unreadable, monkeypatch):
    monkeypatch.setattr("hatekeras.evaluation.calibration.fitting._DRAWS", 10)
    rng, goal = np.random.default_rng(0), Goal(**goal)
    fresh, outcomes = site(rng, 30_000, goal.hate_share or 0.3, unreadable), []
    for _ in range(100):
        probabilities, is_hateful, marks = site(rng, 600, 0.3, unreadable)
        with suppress(HatekerasError):
            found = fit_calibration(
                probabilities, [1], is_hateful, goal, "made-up", unreadable=marks
            )
            outcomes.append(is_met(found, *fresh))
    assert len(outcomes) >= 90, "refusing is no way to keep a promise"
    assert np.mean(outcomes) >= 0.9


def test_it_holds_on_the_rows_that_chose_the_model_too(monkeypatch):
    monkeypatch.setattr("hatekeras.evaluation.calibration.fitting._DRAWS", 10)
    rng, outcomes = np.random.default_rng(0), []
    fresh = site(rng, 30_000, 0.3)
    for _ in range(100):
        epochs = [site(rng, 300, 0.3)[:2] for _ in range(10)]
        luckiest = max(epochs, key=lambda epoch: np.mean(epoch[0].argmax(1) == epoch[1]))
        found = fit_calibration(luckiest[0], [1], luckiest[1], Goal(recall=0.8), "", candidates=10)
        outcomes.append(is_met(found, *fresh))
    assert np.mean(outcomes) >= 0.9


def test_unreadable_texts_count_against_the_budget():
    probabilities, is_hateful, marks = site(np.random.default_rng(0), 1000, 0.3, unreadable=0.2)
    with pytest.raises(
        HatekerasError, match=r"takes a budget of 2\d.*% of the rows are unreadable"
    ):
        fit_calibration(
            probabilities, [1], is_hateful, Goal(review_budget=0.1), "", unreadable=marks
        )
