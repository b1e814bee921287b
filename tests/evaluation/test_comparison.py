from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from support.predictions import made_up_members

from hatekeras.evaluation.comparison import compare_predictions
from hatekeras.evaluation.diversity import q_of_correctness, q_of_predictions
from hatekeras.evaluation.significance import Gain, paired_difference


def test_independent_mistakes_give_zero_by_kuncheva_and_not_by_zhou():
    # Two members that are each right 75% of the time.
    pair = made_up_members([0.954, 0.954], rows=100_000, shares=(0.42, 0.58))
    assert q_of_correctness(*pair) == pytest.approx(0, abs=0.02)
    assert q_of_predictions(*pair) == pytest.approx(0.46, abs=0.02)
    assert q_of_correctness(pair[0], pair[0]) == 1


def test_q_is_undefined_for_a_member_that_is_never_wrong():
    assert q_of_correctness(*made_up_members([99, 1])) is None


def test_the_paired_interval_matches_resampling_the_rows():
    first, other = made_up_members([2, 1], rows=400)
    mixed = np.where(np.arange(400)[:, None] < 100, other.probabilities, first.probabilities)
    second = replace(first, probabilities=mixed)
    differences = [
        f1_score(first.labels[rows], first.predicted[rows], average="macro")
        - f1_score(first.labels[rows], second.predicted[rows], average="macro")
        for rows in np.random.default_rng(0).choice(400, (500, 400))
    ]
    expected = np.quantile(differences, [0.025, 0.975])
    assert paired_difference([first], [second]).interval == pytest.approx(expected, abs=0.007)
    assert paired_difference([first], [first]) == Gain(difference=0, interval=(0, 0), p_value=1)


def test_the_bootstrap_p_value_is_twice_the_smaller_tail():
    assert Gain.of(np.array([2.0, -1, *[2] * 98])).p_value == pytest.approx(2 * (1 + 1) / 100)
    assert Gain.of(np.full(2001, -0.5)).written(2) == "-0.50 (-0.50 to -0.50), p < 0.001"


def test_seeds_are_averaged_and_their_spread_widens_the_interval():
    lucky, unlucky, *steady = made_up_members([3, 0.2, 1.2, 1.2], rows=2000)
    scores = [f1_score(each.labels, each.predicted, average="macro") for each in (lucky, unlucky)]
    firsts = {"erratic": lucky, "steady": steady[0]}
    more = {"erratic": [unlucky], "steady": steady[1:]}
    alone, pooled = (
        compare_predictions(dict.fromkeys(("validation", "test"), firsts), more_seeds=each)
        for each in (None, dict.fromkeys(("validation", "test"), more))
    )
    assert (alone.best, alone.seeds, alone.gains["steady"]["test"].interval[1] < 0) == (
        ("erratic", None, True)
    )
    assert pooled.models["erratic"]["test"]["macro_f1"] == pytest.approx(np.mean(scores))
    deviation = pooled.deviations["erratic"]["test"]["macro_f1"]
    assert deviation == pytest.approx(np.std(scores, ddof=1))
    ((low, high),) = (of["test"].interval for of in pooled.gains.values())
    assert low < 0 < high


def test_the_best_model_is_chosen_on_validation_alone():
    by_split = {
        split: dict(zip("ab", made_up_members(skills), strict=True))
        for split, skills in (("validation", [2, 1]), ("test", [1, 2]))
    }
    found = compare_predictions(by_split)
    assert found.best == "a"
    assert [gain.verdict for gain in found.gains["b"].values()] == [
        "no gain, it is worse",
        "a gain",
    ]
    assert [gain.verdict for gain in found.auc_gains["b"].values()] == [
        "no gain, it is worse",
        "a gain",
    ]
    test = by_split["test"]["b"]
    area = roc_auc_score(test.is_hateful, test.hate_scores)
    assert found.roc_auc["b"]["test"] == pytest.approx(area)
    assert found.auc_gains["b"]["test"].written(4) in str(found)
    assert Gain(difference=0.01, interval=(-0.01, 0.03)).verdict == "no gain beyond chance"
