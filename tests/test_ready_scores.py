"""Pins some scores of every ready model on both engines. The larger two download their bases."""

import pytest

import hatekeras
from hatekeras.errors import UnavailableError
from hatekeras.runs.ready import ready_models

TEXTS = ["Immigrants are vermin", "I will kill you", "shut up, you idiot", "Thanks for the article"]
# For each text: the hate score, `threat` and `insult` in float32, and what holds it.
# The last text takes an early exit, in the models that have them.
PINNED = {
    "moderator": [
        (0.9883, 0.0039, 0.0333, "hate"),
        (0.0031, 0.9658, 0.0547, "threat"),
        (0.0087, 0.0048, 0.9466, "insult"),
        (0.0035, 0.0013, 0.0017, None),
    ],
    "moderator-large": [
        (0.9964, 0.001, 0.048, "hate"),
        (0.0064, 0.9767, 0.0599, "threat"),
        (0.0276, 0.0035, 0.951, "insult"),
        (0.0143, 0.001, 0.002, None),
    ],
    "moderator-multilingual": [
        (0.9951, 0.0062, 0.0643, "hate"),
        (0.0045, 0.9626, 0.0107, "threat"),
        (0.0042, 0.0105, 0.9274, "insult"),
        (0.0082, 0.0016, 0.0017, None),
    ],
}
# The ONNX engine rounds to 8 bits.
TOLERANCES = {"tensorflow": 0.002, "onnx": 0.03}


@pytest.mark.parametrize("engine", TOLERANCES)
@pytest.mark.parametrize("name", ready_models())
def test_the_scores_are_the_pinned_ones(name, engine, plain_graphs):
    try:
        results = hatekeras.load(name, engine).predict(TEXTS)
    except UnavailableError:
        pytest.skip("needs its base from Hugging Face")
    for result, (*scores, cause) in zip(results, PINNED[name], strict=True):
        found = [result.score(output) for output in (None, "threat", "insult")]
        assert found == pytest.approx(scores, abs=TOLERANCES[engine])
        assert result.decided_by == cause
