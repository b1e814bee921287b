from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatekeras.evaluation.metrics import main_metric
from hatekeras.evaluation.predictions import Predictions, best_threshold
from hatekeras.tasks import HATEFUL_OR_NOT


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 1)), max_size=30))
def test_no_threshold_between_the_scores_does_better(rows):
    tenths, labels = np.array([(0, 0), (10, 1), *rows]).T
    scores = np.stack([1 - tenths / 10, tenths / 10], axis=1).astype("float32")
    plain = Predictions(HATEFUL_OR_NOT, "validation", labels, labels, scores, labels < 0)
    best = max(main_metric(replace(plain, threshold=cut)) for cut in np.arange(0.05, 1, 0.1))
    assert main_metric(replace(plain, threshold=best_threshold(plain))) == pytest.approx(best)
