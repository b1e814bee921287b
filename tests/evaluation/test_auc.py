from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from support.predictions import made_up_members

from hatekeras.evaluation.auc import auc_gain, auc_of
from hatekeras.evaluation.predictions import Predictions
from hatekeras.tasks import HATEFUL_OR_NOT


def predictions(labels, scores):
    scores, ids = np.array(scores), np.arange(len(labels))
    probabilities = np.stack([1 - scores, scores], axis=1)
    return Predictions(HATEFUL_OR_NOT, "test", ids, np.array(labels), probabilities, ids < 0)


def test_delongs_test_worked_out_on_paper():
    # The first model ranks perfectly, so each of its components is 1. The second's are 1/2, 1 and
    # 1/2 for the hateful rows, and 1 and 1/3 for the others. Their variances are 1/12 and 2/9, so
    # the variance of the difference is (1/12) / 3 + (2/9) / 2 = 5/36.
    labels = [0, 0, 1, 1, 1]
    first = predictions(labels, [0.1, 0.2, 0.6, 0.7, 0.8])
    gain = auc_gain([first], [predictions(labels, [0.1, 0.6, 0.2, 0.7, 0.3])])
    error = (5 / 36) ** 0.5
    assert gain.difference == pytest.approx(1 / 3)
    assert gain.interval == pytest.approx((1 / 3 - 1.959964 * error, 1 / 3 + 1.959964 * error))
    assert gain.p_value == pytest.approx(0.371093, abs=1e-6)


def test_tied_scores_give_what_the_papers_formula_gives_over_all_pairs():
    rng = np.random.default_rng(0)
    labels = rng.random(150) < 0.3
    shared = rng.normal(size=150)
    scores = [np.round(shared + skill * labels + rng.normal(size=150)) for skill in (2, 1.4)]
    wins = np.array([(np.sign(s[labels, None] - s[~labels]) + 1) / 2 for s in scores])
    covariance = sum(np.cov(wins.mean(axis)) / wins.shape[3 - axis] for axis in (1, 2))
    difference = wins[0].mean() - wins[1].mean()
    z = difference / np.sqrt([1, -1] @ covariance @ [1, -1])
    gain = auc_gain(*([predictions(labels.astype(int), each)] for each in scores))
    assert (gain.difference, gain.p_value) == pytest.approx((difference, 2 * norm.sf(abs(z))))


def test_weights_change_the_area_and_add_no_certainty():
    (rows,) = made_up_members([1])
    sides = (rows.is_hateful, ~rows.is_hateful)
    weights = np.where(rows.hate_scores < 0.3, 30, 1)
    expected = roc_auc_score(rows.is_hateful, rows.hate_scores, sample_weight=weights)
    assert auc_of(rows.hate_scores, *sides, weights).value == pytest.approx(expected)
    heavy = auc_of(rows.hate_scores, *sides, np.full(len(weights), 30))
    assert heavy.influence == pytest.approx(auc_of(rows.hate_scores, *sides).influence)


def test_one_lucky_seed_is_no_gain():
    lucky, unlucky, steady = made_up_members([3, 1.2, 1.2], rows=2000)
    assert auc_gain([lucky], [steady]).p_value < 0.001
    pooled = auc_gain([lucky, unlucky], [steady])
    assert pooled.difference > 0.03
    assert pooled.p_value > 0.3


def test_rows_that_cannot_show_a_difference():
    (rows,) = made_up_members([1])
    assert auc_gain([rows], [rows]).p_value == 1
    one_class = replace(rows, labels=np.ones_like(rows.labels))
    assert auc_gain([one_class], [one_class]) is None
