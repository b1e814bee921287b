"""Decisions on fixed numbers."""

import copy

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import policies

from hatekeras.policy.decisions import Rules, Thresholds
from hatekeras.policy.judge import Comment, Judge
from hatekeras.policy.loading import Policy
from hatekeras.tasks import HATEFUL_OR_NOT

TASK = HATEFUL_OR_NOT.with_attributes(["insult", "threat"])
CALIBRATED = Rules(TASK, {None: Thresholds(0.4, 0.95), "threat": Thresholds(0.5)}, False)
UNCALIBRATED = Rules(TASK, {}, True)


def score(texts):
    """Each word sets one score, and "friend" takes the hate score down."""
    for text in texts:
        hate = 0.7 * ("vermin" in text) * (0.5 if "friend" in text else 1)
        yield {
            "hate_score": hate,
            "label": TASK.classes[hate > 0.5],
            "attributes": [0.8 * ("fool" in text), 0.6 * ("stab" in text)],
            "unreadable": "雨" in text,
        }


def rulings(tree, comments, rules=CALIBRATED):
    comments = [Comment(*each) for each in comments]
    rows = list(score(each.text for each in comments))
    return Judge(rules, Policy(tree)).rule(comments, rows, score)


def decided(tree, text, section=None, rules=CALIBRATED):
    (ruling,) = rulings(tree, [(text, section)], rules)
    return ruling.decision, ruling.decided_by


@pytest.mark.parametrize(
    ("tree", "text", "expected"),
    [
        ({}, "vermin", ("review", "hate")),
        ({}, "fool", ("allow", None)),
        ({"thresholds": {"hate": "off"}}, "vermin", ("allow", None)),
        ({"thresholds": {"hate": "off"}}, "vermin stab", ("review", "threat")),
        ({"thresholds": {"hate": {"block": 0.8}}}, "vermin", ("review", "hate")),
        ({"thresholds": {"insult": {"block": 0.8}}}, "vermin fool", ("block", "insult")),
        ({}, "雨", ("review", "unreadable")),
        ({"unreadable": "block"}, "雨", ("block", "unreadable")),
        ({"unreadable": "allow"}, "雨 vermin", ("review", "hate")),
        ({"words": {"block": ["Refund"]}}, "vermin refund", ("block", "word:Refund")),
        ({"words": {"allow": ["stab it"]}}, "stab it", ("allow", "allowed:stab it")),
        ({"words": {"allow": ["stab it"]}}, "stab it, vermin", ("review", "hate")),
        ({"words": {"allow": ["friend"]}}, "friend vermin", ("allow", None)),
    ],
)
def test_what_a_policy_leaves_out_stays_as_the_model_has_it(tree, text, expected):
    assert decided(tree, text) == expected


def test_a_hateful_label_is_reviewed_until_a_threshold_to_review_is_set():
    for given_keys, expected in (({"block": 0.9}, "review"), ({"review": 0.9}, "allow")):
        tree = {"thresholds": {"hate": given_keys}}
        assert decided(tree, "vermin", rules=UNCALIBRATED)[0] == expected


def test_a_sections_thresholds_replace_and_its_words_add():
    kids = {"thresholds": {"insult": {"block": 0.5}}, "words": {"block": ["darn", "heck"]}}
    tree = {
        "thresholds": {"insult": {"review": 0.7}},
        "words": {"block": ["spam"], "allow": ["heck"]},
        "sections": {"kids": kids, "food": {"words": {"allow": ["spam"]}}},
    }
    found = {
        section: [decided(tree, text, section)[0] for text in ("fool", "darn", "heck", "spam")]
        for section in (None, "new", "kids", "food")
    }
    assert found[None] == found["new"] == ["review", "allow", "allow", "block"]
    assert found["kids"] == ["block"] * 4
    assert found["food"] == ["review", "allow", "allow", "allow"]


def part_of(tree, section):
    return tree.setdefault("sections", {}).setdefault(section, {}) if section else tree


def assert_no_softer(before, after, comments, rules):
    for old, new in zip(*(rulings(t, comments, rules) for t in (before, after)), strict=True):
        assert new.level >= old.level


MODELS, PARTS = st.sampled_from([CALIBRATED, UNCALIBRATED]), st.sampled_from([None, "kids"])


@given(policies.policies, policies.comments, MODELS, PARTS, st.sampled_from(policies.WORDS))
def test_blocking_a_word_never_softens_a_decision(tree, comments, rules, section, word):
    words = part_of(stricter := copy.deepcopy(tree), section).setdefault("words", {})
    words["block"] = [*words.get("block", ()), word]
    words["allow"] = [each for each in words.get("allow", ()) if each != word]
    assert_no_softer(tree, stricter, comments, rules)


@given(
    *(policies.policies, policies.comments, MODELS, PARTS, st.sampled_from(policies.SCORES)),
    *(st.sampled_from(["review", "block"]), st.floats(0, 1), st.floats(0, 1)),
)
def test_lowering_a_threshold_never_softens_a_decision(
    tree, comments, rules, section, name, key, one, other
):
    assume(one != other)
    trees = copy.deepcopy(tree), copy.deepcopy(tree)
    for each, value in zip(trees, sorted([one, other], reverse=True), strict=True):
        thresholds = part_of(each, section).setdefault("thresholds", {})
        kept = thresholds.get(name, {})
        thresholds[name] = ({} if kept == "off" else kept) | {key: value}
    assert_no_softer(*trees, comments, rules)
