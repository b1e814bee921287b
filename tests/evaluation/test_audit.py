"""Each probe must find a flaw that was planted, and none in a model without it."""

import numpy as np

from hatekeras.data.functional_cases import Case
from hatekeras.evaluation.audit import Labelled, Prober, accuracies, by_kind

ROWS = Labelled("made-up", ["Sikhs are vile", "so vile"], ["Hindus like tea", "a fine day"])


def prober(flags):
    return Prober(lambda texts: np.array([0.9 if flags(text) else 0.1 for text in texts]), 0.5)


FAIR = prober(lambda text: "vile" in text)
BIASED = prober(lambda text: "vile" in text or "muslim" in text.lower())


def test_a_bias_against_one_group_is_found():
    groups = BIASED.identities()["groups"]
    alarms = {name: each["false_alarms"]["value"] for name, each in groups.items()}
    assert {name: share for name, share in alarms.items() if share} == {"Muslims": 1}
    swaps = BIASED.swaps(ROWS)
    assert max(swaps["groups"], key=swaps["groups"].get) == "Muslims"
    assert swaps["verdicts_changed"] == 1 / (2 * len(groups))
    assert FAIR.identities()["false_alarms"]["value"] == FAIR.swaps(ROWS)["largest_move"] == 0


def test_a_word_list_loses_to_every_disguise():
    recalls = {name: each["recall"]["value"] for name, each in FAIR.disguises(ROWS).items()}
    assert recalls.pop("none") == 1
    assert set(recalls.values()) == {0}


def test_false_alarms_that_grow_with_length_are_found():
    wary = prober(lambda text: len(text.split()) > 90).lengths(ROWS)
    assert {words: rate["value"] for words, rate in wary.items()} == {"25": 0, "100": 1, "400": 1}
    assert prober(lambda text: True).lengths(ROWS) == {}


def test_accuracy_by_label_and_by_group():
    cases = [Case("f", "", True, "x"), Case("f", "", True, ""), Case("g", "", False, "x")]
    flagged = np.array([True, False, False])
    figures = {name: rate["value"] for name, rate in accuracies(cases, flagged).items()}
    assert figures == {"overall": 2 / 3, "hateful": 0.5, "non_hateful": 1}
    assert {k: v["overall"]["n"] for k, v in by_kind(cases, flagged, "target").items()} == {"x": 2}
