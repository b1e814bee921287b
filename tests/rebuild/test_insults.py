from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from hatekeras.rebuild import insults


@pytest.mark.parametrize(("highest", "threshold", "recall"), [(0.8, 0.76, 0.5), (0.2, 0.5, 1)])
def test_the_threshold_is_above_nearly_all_swearing(monkeypatch, highest, threshold, recall):
    """Each row has its score already. Swearing scores evenly from 0 to `highest`."""
    common = {"unreadable": False, "profanity": 0.0}
    swearing = pd.DataFrame({"insult": np.linspace(0, highest, 101), "true_insult": 0})
    rude = pd.DataFrame({"insult": [0.6, 0.9] * 10, "true_insult": 1})
    jigsaw = pd.concat([swearing, rude]).assign(true_profanity=1, **common)
    civil = pd.DataFrame({"insult": [0.01] * 50, "is_civil": True, **common})
    validation = SimpleNamespace(
        split="validation",
        rows=lambda name: jigsaw if name == "jigsaw" else civil,
        scored=lambda rows: rows,
    )
    monkeypatch.setattr(insults, "read_written", lambda split: civil.assign(label="harmless"))
    found = insults.insult_calibration(validation)
    assert (found.attribute, found.review_from, found.block_from) == ("insult", threshold, None)
    assert (found.expected["recall"].value, found.expected["false_alarms"].value) == (recall, 0)
