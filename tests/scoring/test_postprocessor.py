import keras
import numpy as np
import pytest

from hatekeras.evaluation.calibration.results import Calibration, Goal
from hatekeras.scoring.postprocessor import Postprocessor
from hatekeras.tasks import Task

TASK = Task(classes=("hate", "rude", "fine"), hateful=("hate",), attributes=("insult", "threat"))


def policy(attribute, temperature, review_from, block_from):
    return Calibration(
        **{"temperature": temperature, "review_from": review_from, "block_from": block_from},
        **{"goal": Goal(), "hate_share": 0.1, "data": "", "n": 1, "n_hateful": 1},
        **{"calibration_error": {}, "expected": {}, "attribute": attribute},
    )


@pytest.fixture(params=[np, keras.ops], ids=["numpy", "keras"])
def judged(request):
    def judge(postprocessor, scores, unreadable=False):
        inputs = (np.array([scores], np.float32), np.array([unreadable]), np.array([False]))
        if request.param is not np:
            inputs = map(keras.ops.convert_to_tensor, inputs)
        found = {
            k: np.array(v)[0] for k, v in postprocessor.outputs(request.param, *inputs).items()
        }
        return {
            k: postprocessor.names[k][v] if k in postprocessor.names else v
            for k, v in found.items()
        }

    return judge


def test_a_threshold_picks_the_side_and_the_likeliest_class_on_it(judged):
    scores = [0.3, 0.1, 0.6, 0, 0]
    labels = [judged(Postprocessor(TASK, each), scores)["label"] for each in (None, 0.25, 0.35)]
    assert labels == ["fine", "hate", "fine"]


def test_each_output_has_its_own_temperature(judged):
    calibration = policy(None, 0.5, 0.5, None).keeping(policy("threat", 2, 0.5, None))
    found = judged(Postprocessor(TASK, None, calibration), [0.5, 0.25, 0.25, 0.9, 0.9])
    assert found["probabilities"] == pytest.approx([2 / 3, 1 / 6, 1 / 6])
    assert found["attributes"] == pytest.approx([0.9, 0.75])
    assert judged(Postprocessor(TASK, None, calibration), [1, 0, 0, 0, 0])["attributes"][1] < 1e-5


@pytest.mark.parametrize(
    ("scores", "unreadable", "expected"),
    [
        ([0.1, 0, 0.9, 1, 0.1], False, ("allow", "")),
        ([0.1, 0, 0.9, 0, 0.1], True, ("review", "unreadable")),
        ([0.5, 0, 0.5, 0, 0.6], True, ("review", "hate")),
        ([0.5, 0, 0.5, 0, 0.8], True, ("block", "threat")),
        ([0.95, 0, 0.05, 0, 0.8], False, ("block", "hate")),
    ],
)
def test_the_strictest_decision_stands_and_its_first_cause_is_named(
    judged, scores, unreadable, expected
):
    calibration = policy(None, 1, 0.4, 0.9).keeping(policy("threat", 1, 0.5, 0.7))
    found = judged(Postprocessor(TASK, None, calibration), scores, unreadable)
    assert (found["decision"], found["decided_by"]) == expected


def test_until_hate_is_calibrated_its_label_is_reviewed(judged):
    postprocessor = Postprocessor(TASK, None, policy("threat", 1, 0.5, None))
    assert judged(postprocessor, [0.4, 0.3, 0.3, 0, 0])["decided_by"] == "hate"
    assert judged(postprocessor, [0.4, 0.5, 0.1, 0, 0])["decision"] == "allow"
