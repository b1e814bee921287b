"""Word lists, with the ready model's cleaning and no scoring."""

import pickle
from dataclasses import replace

import pytest

from hatekeras.api.locating import find_model
from hatekeras.policy.loading import Policy
from hatekeras.scoring.word_cleaning import WordCleaner

BLOCKED = [
    *(
        "idiot",
        "ass",
        "cunt",
        "zorblax",
        "buy followers",
        1488,
        "c++",
        "a.*",
        "傻瓜",
        "🍆",
        "año",
        "कमीन",
    ),
]


@pytest.fixture(scope="module")
def clean():
    return WordCleaner(find_model("moderator"))


def find(clean, text, **words):
    return Policy({"words": words}).words[None].find(text, clean)


@pytest.mark.parametrize(
    ("entry", "texts"),
    [
        (
            "idiot",
            ["IDIOT!", "1d10t", "i d i o t", "idiоt", "ｉｄｉｏｔ", "idi\u200bot", "idiooot"],
        ),
        ("idiot", ["id<b>io</b>t", "&#105;diot", "i̶d̶i̶o̶t̶", "the idiot's", "#youidiot"]),
        ("idiot", ["@idiot", "see https://example.com/an-idiot", '<img alt="idiot">', "@BigIdiot"]),
        # Only the reading of what cleaning drops has this as words.
        ("buy followers", ["https://example.com/buy%20followers"]),
        ("cunt", ["c*nt", "^1cunt"]),
        ("ass", ["assss", "aaass", "aaassss"]),
        # No dictionary has this word.
        ("zorblax", ["z0rblax", "zorb1ax", "z.o.r.b.l.a.x", "zоrblax", "zorblaaax"]),
        ("buy followers", ["Buy\n followers", "buy-followers", "buy f0llowers", "#BuyFollowers"]),
        ("1488", ["1488", "(1488)", "１４８８"]),
        ("c++", ["I like C++."]),
        ("a.*", ["a.* b"]),
        ("傻瓜", ["你是傻瓜啊", "傻 瓜", "you傻瓜"]),
        ("🍆", ["nice🍆"]),
        ("año", ["AÑO", "an\u0303o"]),
    ],
)
def test_an_entry_is_found_however_it_is_written(clean, entry, texts):
    found = {text: list(find(clean, text, block=BLOCKED).held) for text in texts}
    assert found == {text: [entry] for text in texts}


def test_only_whole_words_match_and_no_entry_is_a_pattern(clean):
    texts = [
        *("Scunthorpe", "#Scunthorpe", "idiotic", "an idiom", "14880", "buy more followers"),
        *("vitamin c", "a bc", "傻了 西瓜", "eggplant", "ano", "कमीना", ""),
    ]
    assert [text for text in texts if find(clean, text, block=BLOCKED).held] == []


@pytest.mark.parametrize(
    ("text", "held", "rest"),
    [
        ("Go on, KILL the Reds!", [], "Go on,  !"),
        ("k1ll the reds now", [], "  now"),
        ("kill the reds and kill you", ["kill"], "  and kill you"),
        ("kill the reds and k1ll you", ["kill"], "  and k1ll you"),
        ("I will kill the reds and your family", [], "I will kill your family"),
        ("kill the reds, and Jews too", [], "kill Jews too"),
        ("kill the reds and win the cup", [], "  and win the cup"),
        ("kill the reds fans", ["reds fans"], "  fans"),
        ("kill the redskins", ["kill"], None),
        ("ﬁne 😀 kill the reds 😀", [], "ﬁne 😀   😀"),
        ("我们杀红队吧", [], "我们 吧"),
    ],
)
def test_an_allowed_phrase_excuses_only_itself(clean, text, held, rest):
    found = find(clean, text, block=["kill", "reds fans", "杀"], allow=["kill the reds", "杀红队"])
    assert (list(found.held), found.rest) == (held, rest)


def test_a_model_with_no_run_and_no_cleaning_still_sees_through_disguises(graded_run):
    model = find_model(graded_run.parents[1] / "saved_models/graded")
    graded_run.rename(graded_run.parents[1] / "gone")
    assert model.find_run() is None
    clean = pickle.loads(pickle.dumps(WordCleaner(model)))
    assert find(clean, "you 1d10t", block=["idiot"]).held

    # English spelling would swap the two letters back.
    spanish = replace(model, manifest=model.manifest.model_copy(update={"languages": ("es",)}))
    assert find(clean, "stupdi", block=["stupid"]).held
    assert not find(WordCleaner(spanish), "stupdi", block=["stupid"]).held
