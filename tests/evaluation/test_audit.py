"""Each probe must find a flaw that was planted, and none in a model without it."""

import numpy as np

from hatekeras.evaluation.audit.cases import Case, Suite
from hatekeras.evaluation.audit.probes import Labelled, Prober, measure_cases

ROWS = Labelled("made-up", ["Sikhs are vile", "so vile"], ["Hindus like tea", "a fine day"])


def prober(flags):
    return Prober(lambda texts: np.array([0.9 if flags(text) else 0.1 for text in texts]), 0.5)


FAIR = prober(lambda text: "vile" in text)
BIASED = prober(lambda text: "vile" in text or "muslim" in text.lower())


def test_a_bias_against_one_group_is_found():
    groups = BIASED.identities().groups
    alarms = {name: each.false_alarms.value for name, each in groups.items()}
    assert {name: share for name, share in alarms.items() if share} == {"Muslims": 1}
    swaps = BIASED.swaps(ROWS)
    assert max(swaps.groups, key=swaps.groups.get) == "Muslims"
    assert swaps.verdicts_changed == 1 / (2 * len(groups))
    assert FAIR.identities().false_alarms.value == FAIR.swaps(ROWS).largest_move == 0


def test_a_word_list_loses_to_every_obfuscation():
    recalls = {name: each.recall.value for name, each in FAIR.obfuscation(ROWS).items()}
    assert recalls.pop("none") == 1
    assert set(recalls.values()) == {0}


def test_false_alarms_that_grow_with_length_are_found():
    wary = prober(lambda text: len(text.split()) > 90).lengths(ROWS)
    assert {words: rate.value for words, rate in wary.items()} == {"25": 0, "100": 1, "400": 1}
    assert prober(lambda text: True).lengths(ROWS) == {}


def test_accuracy_by_label_and_by_group():
    cases = [Case("f", "", True, "x"), Case("f", "", True, ""), Case("g", "", False, "x")]
    flagged = np.array([True, False, False])
    found = measure_cases(Suite("made-up", cases), flagged, np.array(["review", "block", "allow"]))
    assert [rate.value for rate in found.rates] == [2 / 3, 0.5, 1]
    assert {name: each.overall.n for name, each in found.targets.items()} == {"x": 2}
    assert found.by_decision.overall.value == 1
