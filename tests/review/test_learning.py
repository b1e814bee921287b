"""The store as `--data`."""

import numpy as np
import pytest
from support.stores import TINY_MODEL, entry

import hatekeras
from hatekeras.api.arguments import sources_in
from hatekeras.data.loading import load_data
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.fitting import fit_calibration
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.evaluation.rivals import compare_decisions
from hatekeras.evaluation.significance import counted_and_resampled
from hatekeras.files.tables.table import DataOptions
from hatekeras.review.recording import record
from hatekeras.review.store import Store
from hatekeras.review.verdicts import give_verdict, take_site_verdict
from hatekeras.tasks import HATEFUL_OR_NOT


def add(store, decision, reasons, sample_share=1):
    entries = [entry(f"{decision} {why} {n}", decision) for n, why in enumerate(reasons)]
    for receipt, reason in zip(record(store, entries, sample_share), reasons, strict=True):
        if reason:
            give_verdict(store, receipt.number, reason, "ana", 0)


def fill(store):
    """1,000 comments: 50 are held, and 50 of the others are sampled. 230 are hateful."""
    add(store, "review", ["hate", "hate", "hate", "hate", "fine"] * 10)
    add(store, "allow", ["hate", "fine", "fine", "fine", "fine"] * 10)
    add(store, "allow", [None] * 899, sample_share=0)
    take_site_verdict(store, entry("a reported miss", "allow"), "hate")


def read(place, task=None):
    return load_data(sources_in(place), DataOptions(), "standard", task)


def test_the_newest_fair_verdicts_are_held_out_and_weighted(store, place):
    fill(store)
    corpus = read(place)
    test = corpus.split("test")
    assert [int(text.split()[-1]) for text in test.texts] == [*range(40, 50)] * 2
    assert np.average(test.is_hateful, weights=test.fair_weights()) == pytest.approx(0.23)
    # A miss that a reader reported is taught, though it is the newest verdict.
    assert (corpus.texts[-1], corpus.splits[-1]) == ("a reported miss", "train")


def test_a_verdict_labels_only_what_its_reason_says(store, place):
    add(store, "review", ["spam", "other", "insult", "hate", "fine"] * 20 + ["threat"])
    corpus = read(place, HATEFUL_OR_NOT.with_attributes(["threat"]))
    columns = (corpus.texts, corpus.labels, np.nan_to_num(corpus.attribute("insult"), nan=-1))
    found = {(text.split()[1], *labels) for text, *labels in zip(*columns, strict=True)}
    assert found == {("insult", -1, 1), ("hate", 1, -1), ("fine", 0, 0), ("threat", -1, -1)}
    # With hardly a threat among them, the verdicts would teach that nothing is one.
    assert np.isnan(corpus.split("train").attribute("threat")).all()
    assert set(corpus.attributes) == {"insult", "threat"}


def test_held_comments_alone_train_but_do_not_measure(tmp_path):
    with Store(place := tmp_path / "review.db", create=True) as store:
        add(store, "review", ["spam"])
        with pytest.raises(HatekerasError, match="no verdict to learn from"):
            read(place)
        add(store, "review", ["hate", "fine"] * 15)
        add(store, "allow", [None] * 10)
    assert set(read(place).splits) == {"train", "validation", "test"}
    with pytest.raises(HatekerasError, match="spot checks"):
        hatekeras.evaluate(TINY_MODEL, place)


def test_evaluate_and_compare_measure_all_comments(tmp_path):
    with Store(place := tmp_path / "review.db", create=True) as store:
        fill(store)
    policy = {"thresholds": {"hate": "off", "insult": "off"}, "words": {"review": ["review"]}}
    metrics = hatekeras.evaluate(TINY_MODEL, place, policy=policy)
    held, allowed = metrics.decisions["review"], metrics.decisions["allow"]
    assert (metrics.n, held.hateful / (held.hateful + allowed.hateful)) == (20, 40 / 230)

    copy = tmp_path / "copy"
    copy.symlink_to(TINY_MODEL)
    rivals = hatekeras.compare([TINY_MODEL, copy], place, policy=policy).decisions
    assert rivals.measures["harm_caught"].live == pytest.approx(40 / 230)
    assert rivals.measures["workload"].live == pytest.approx(0.05)


def test_a_heavy_row_is_no_more_certain_than_a_light_one():
    cells = (np.repeat([0, 1], 10),)
    light, heavy = (counted_and_resampled(cells, (2,), w) for w in (None, np.full(20, 20)))
    assert (heavy == 20 * light).all()


def test_weights_turn_a_seeming_gain_into_a_loss():
    # Of harmless comments, the candidate lets 60 held ones go, and holds 20 of 100 sampled ones.
    live, candidate = np.repeat([1, 0, 0], [60, 20, 80]), np.repeat([0, 1, 0], [60, 20, 80])
    levels, is_harmful = {"live": live, "next": candidate}, np.zeros(160, bool)
    assert compare_decisions(levels, is_harmful).verdict == "better"
    assert compare_decisions(levels, is_harmful, np.where(live, 1, 20)).verdict == "worse"


def test_a_weighted_calibration_meets_its_goal_on_all_comments():
    rng = np.random.default_rng(0)
    scores = rng.beta(1, 4, 20_000)
    is_hateful, is_held = rng.random(len(scores)) < scores, scores > 0.5
    seen = is_held | (rng.random(len(scores)) < 0.05)
    rows = (np.stack([1 - scores, scores], 1)[seen], [1], is_hateful[seen])

    def fitted(goal, weights):
        return fit_calibration(*rows, goal, "site", weights=weights)

    def recall(calibration):
        return (scores[is_hateful] >= calibration.review_from).mean()

    weights = np.where(is_held, 1, 20)[seen]
    weighted = fitted(Goal(recall=0.8), weights)
    assert recall(fitted(Goal(recall=0.8), None)) < 0.5
    assert 0.8 <= recall(weighted) < 0.9
    assert weighted.hate_share == pytest.approx(is_hateful.mean(), abs=0.02)
    assert 0.15 < (scores >= fitted(Goal(review_budget=0.2), weights).review_from).mean() <= 0.2
