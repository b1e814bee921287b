from types import SimpleNamespace

import pandas as pd
import pytest
from scipy.special import expit

from hatekeras.data.langid_ngrams import ngram_profiles
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.rebuild import languages
from hatekeras.rebuild.detecting import Languages, with_shifts
from hatekeras.rebuild.held_out import HeldOut, is_held
from hatekeras.rebuild.languages import Area, Held, LanguageFigures, is_claimed, language_sections
from hatekeras.rebuild.shifts import fit_shifts, median_shifts

THREAT = Calibration.model_construct(attribute="threat", review_from=0.5, block_from=None)
CALIBRATION = Calibration.model_construct(review_from=0.5, block_from=None, others=(THREAT,))


@pytest.mark.parametrize(
    ("code", "macro_f1", "roc_aucs", "expected"),
    [
        ("nl", 0.72, [], True),
        ("nl", 0.719, [], False),
        ("tr", None, [0.6, 0.80], True),
        ("tr", None, [0.799], False),
        ("fr", 0.6, [0.85], True),
        ("fr", 0.71, [0.79], False),
        ("ar", 0.41, [0.5], True),
        ("hi", 0.41, [0.5], True),
    ],
)
def test_either_figure_claims_a_language(code, macro_f1, roc_aucs, expected):
    assert is_claimed(code, macro_f1, roc_aucs) == expected


def comments(language, *, hate=0, threat=0):
    """Returns 100 scored rows. The first `hate` and last `threat` are held, 1 log-odds apart."""

    def scores(count):
        return [expit((count - n) - 0.05) if n < count else 0.01 for n in range(100)]

    columns = {"hate": scores(hate), "threat": scores(threat)[::-1]}
    return pd.DataFrame(columns).assign(language=language, unreadable=False)


ENGLISH = comments("en", hate=3, threat=1)


@pytest.mark.parametrize(
    ("rows", "shifts"),
    [
        (comments("ko", hate=6, threat=2), {}),
        (comments("ko", hate=10, threat=1), {"hate": -3.0}),
        (comments("ko", hate=1, threat=9), {"threat": -2.0}),
        (comments("ko", hate=8, threat=8), {"hate": -3.0, "threat": -5.0}),
    ],
)
def test_the_least_shift_brings_false_alarms_to_twice_the_english_ones(rows, shifts):
    assert fit_shifts("ko", rows, ENGLISH, CALIBRATION) == shifts
    assert is_held(with_shifts(rows, {"ko": shifts}), CALIBRATION).sum() == 8


def near_misses(count, **tops):
    """Returns rows that are not held. Each output falls from its top log-odds by 0.1 a row."""
    columns = {name: [expit(top - n / 10) for n in range(count)] for name, top in tops.items()}
    return pd.DataFrame(columns).assign(language="ko", unreadable=False)


@pytest.mark.parametrize(
    ("rows", "shifts", "held"),
    [
        (near_misses(100, hate=-0.05, threat=-0.05), {"hate": 0.5}, 5),
        (near_misses(100, hate=-9, threat=-9), {"hate": 1.5}, 0),
        (near_misses(10, hate=-9, threat=-9), {}, 0),
    ],
)
def test_hate_is_raised_only_as_far_as_the_harmless_rows_show_to_be_safe(rows, shifts, held):
    assert fit_shifts("ko", rows, ENGLISH, CALIBRATION) == shifts
    assert is_held(with_shifts(rows, {"ko": shifts}), CALIBRATION).sum() == held


def test_hate_and_insult_share_the_room_for_false_alarms():
    insult = THREAT.model_copy(update={"attribute": "insult"})
    calibration = CALIBRATION.model_copy(update={"others": (THREAT, insult)})
    rows = near_misses(100, hate=-0.05, threat=-9)
    rows["insult"] = rows["hate"].to_numpy()[::-1]
    shifts = fit_shifts("ko", rows, ENGLISH.assign(insult=0.01), calibration)
    assert shifts == {"hate": 0.3, "insult": 0.2}


def test_one_language_alone_does_not_move_the_median_shift():
    fitted = [{"hate": 1.5, "insult": 0.2}, {"hate": 0.4}, {"threat": -3.0}]
    assert median_shifts(fitted) == {"hate": 0.4}
    assert median_shifts([]) == {}


def test_rows_that_a_shift_cannot_change_do_not_count():
    others = [comments("ja", hate=20), comments("ko").assign(unreadable=True)]
    rows = pd.concat([comments("ko", hate=8), *others], ignore_index=True)
    assert fit_shifts("ko", rows, ENGLISH, CALIBRATION) == {}


def test_a_language_that_is_not_claimed_loses_its_script_and_its_shifts():
    scripts = {"en": ("Latin",), "ko": ("Hangul",)}
    both = Languages(ngram_profiles(), scripts, {"ko": {"hate": -1}})
    texts = pd.Series(["The bus was late again", "오늘도 버스가 늦게 왔어요"])
    scores = pd.DataFrame({"hate": [0.5, 0.5]})
    read, unread = (each.applied(texts, scores) for each in (both, both.without(["ko"])))
    assert read["hate"].tolist() == pytest.approx([0.5, expit(-1)])
    assert (read["unreadable"].tolist(), read["language"].tolist()) == ([False] * 2, ["en", "ko"])
    assert (unread["hate"].tolist(), unread["unreadable"].tolist()) == ([0.5, 0.5], [False, True])


def test_the_others_are_measured_again_without_a_language_that_fails(monkeypatch):
    def measured(rows, calibration, code, names):
        return SimpleNamespace(code=code, is_claimed=code != "pl", among=rows.languages.scripts)

    monkeypatch.setattr(languages, "_measured", measured)
    rows = HeldOut(None, "test", languages=Languages(None, dict.fromkeys(["en", "pl", "nl"], ())))
    found = languages.measure_languages(rows, CALIBRATION, {"pl": (), "nl": ()})
    assert [len(each.among) for each in found] == [2, 3, 2]
    assert languages.unclaimed(found) == ["pl"]
    assert list(rows.languages.scripts) == ["en", "pl", "nl"]


def test_a_sample_is_fixed_and_a_part_has_one_language(public_data):
    def texts(name, **sampled):
        return set(HeldOut(None, "test", sampled=sampled).rows(name)["text"])

    spanish, italian = (texts(f"jigsaw-multilingual/{code}") for code in ("es", "it"))
    few, more = (texts("jigsaw-multilingual/es", **{"jigsaw-multilingual": n}) for n in (20, 50))
    assert spanish.isdisjoint(italian)
    assert (len(few), len(more)) == (20, 50)
    assert few < more < spanish


def test_a_row_says_whether_its_texts_were_real_or_written():
    real, written = comments("ko", hate=4), comments("ko", hate=10, threat=60)
    none = real.head(0)
    row = LanguageFigures(
        code="ko",
        is_claimed=True,
        areas=(Area(data="kmhas", output="toxicity", n=1500, value=0.8712),),
        cases=None,
        harm=Held.of(none, none, CALIBRATION),
        harmless=Held.of(real, written, CALIBRATION),
        threat=Held.of(none, written, CALIBRATION, "threat"),
        self_harm=Held.of(none, written, CALIBRATION, "self_harm"),
        shifts={"hate": -0.4},
    )
    table, _ = language_sections([row], [])
    assert table.rows[0] == [
        "ko",
        "yes",
        "kmhas: 0.871 for toxicity on 1,500",
        "-",
        "not measured",
        "4.0% of 100 real",
        "60.0% of 100 written",
        "not measured",
        "hate -0.4",
    ]
    assert not list(language_sections([], []))
