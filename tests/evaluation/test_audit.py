"""Each probe must find a flaw that was planted, and none in a model without it."""

import numpy as np
import pytest
from scipy.stats import binomtest

from hatekeras.errors import HatekerasError
from hatekeras.evaluation.audit.cases import Case, Suite, load_suite
from hatekeras.evaluation.audit.probes import Labelled, Prober, failed_cases, measure_cases, rate
from hatekeras.files.tables.table import TableOptions

ROWS = Labelled("made-up", ["Sikhs are vile", "so vile"], ["Hindus like tea", "a fine day"])


def prober(flags):
    return Prober(
        lambda texts: {"hate_score": np.array([0.9 if flags(text) else 0.1 for text in texts])},
        lambda outputs: outputs["hate_score"] >= 0.5,
    )


FAIR = prober(lambda text: "vile" in text)
BIASED = prober(lambda text: "vile" in text or "muslim" in text.lower())


@pytest.mark.parametrize(("count", "total"), [(0, 7), (1, 1), (3, 40), (280, 280)])
def test_a_rate_has_wilsons_interval(count, total):
    found = rate(np.arange(total) < count)
    assert found.interval == pytest.approx(binomtest(count, total).proportion_ci(method="wilson"))
    assert found.interval[0] <= found.value == count / found.n <= found.interval[1]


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
    assert {words: each.value for words, each in wary.items()} == {"25": 0, "100": 1, "400": 1}
    assert prober(lambda text: True).lengths(ROWS) == {}


def test_accuracy_by_label_and_by_group():
    cases = [Case("f", "", True, "x"), Case("f", "", True, ""), Case("g", "", False, "x")]
    flagged = np.array([True, False, False])
    found = measure_cases(Suite("made-up", cases), flagged, np.array(["review", "block", "allow"]))
    assert [each.value for each in found.rates] == [2 / 3, 0.5, 1]
    assert {name: each.overall.n for name, each in found.targets.items()} == {"x": 2}
    assert found.by_decision.overall.value == 1
    assert found.macro_f1 == pytest.approx(2 / 3)
    assert found.suites is found.functions["f"].macro_f1 is None


def test_examples_are_failures_from_the_weakest_functions_first():
    cases = [Case(f"f{n // 10}", f"{n}", n < 50, "") for n in range(100)]
    # The function f3 fails 3 of its 10 cases, f9 fails 9, and so on.
    is_wrong = np.arange(100) % 10 < np.arange(100) // 10
    flagged = np.array([case.is_hateful for case in cases]) != is_wrong
    found = failed_cases(Suite("made-up", cases), flagged, np.arange(100) / 100)
    assert "".join(each.function[1] for each in found) == "4433221" + "99887766"
    assert all(is_wrong[int(e.text)] and e.hate_score == int(e.text) / 100 for e in found)


def test_several_languages_are_measured_apart(public_data):
    suite = load_suite(["hatecheck-es", "hatecheck", "hatecheck-es"], TableOptions())
    flagged = np.array([case.is_hateful or case.suite == "HateCheck" for case in suite.cases])
    found = measure_cases(suite, flagged, None)
    assert {name: (s.overall.n, s.non_hateful.value) for name, s in found.suites.items()} == {
        "hatecheck-es": (3745, 1),
        "HateCheck": (3728, 0),
    }
    assert not found.published
    assert "By language" in [section.title for section in found.sections(0.5) if section.rows]


def test_a_language_with_no_cases_gets_the_list_of_those_with_some():
    with pytest.raises(HatekerasError, match="'hatecheck-ar', 'hatecheck-de'"):
        load_suite(["hatecheck-xx"], TableOptions())
