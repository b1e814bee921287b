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


@pytest.mark.parametrize(
    ("entry", "found", "not_found"),
    [
        (
            "바보",
            [
                "너는 바보야",
                "바보들은",
                "바보입니다.",
                "바보같은 소리",
                "바보들한테도",
                "ㅋㅋ바보ㅋㅋ",
            ],
            ["바보온달", "바보은", "바라보다", "바 보"],
        ),
        ("바보", ["바1보야", "바.보", "바 보 야", "\u1107\u1161\u1107\u1169야"], []),
        ("멍청한 놈", ["멍청한 놈이", "멍청한 놈아!", "멍청한 놈이었다"], ["멍청한 놈팡이"]),
        ("시발", ["시발로"], ["시발점", "도시발전"]),
        ("나", ["나는"], ["나이", "나라면서요"]),
        ("ㅂㅅ", ["아ㅂㅅㅋㅋ", "ㅂㅅ아"], ["밥솥"]),
        ("idiot", ["idiot이네", "idiot은", "你是idiot吧"], ["idiot박스"]),
        ("1488", ["1488을"], ["1488년"]),
    ],
)
def test_a_korean_word_is_found_before_particles_and_not_inside_another(
    clean, entry, found, not_found
):
    texts = [*found, *not_found]
    assert [text for text in texts if find(clean, text, block=[entry]).held] == found


def test_an_allowed_korean_phrase_is_cut_out_with_its_particle(clean):
    words = {"block": ["바보"], "allow": ["딸 바보"]}
    assert find(clean, "그는 딸 바보예요 정말", **words) == ({}, "딸 바보", "그는   정말")
    assert list(find(clean, "딸 바보는 바보다", **words).held) == ["바보"]


@pytest.mark.parametrize(
    ("entry", "text", "is_found"),
    [
        ("şerefsiz", "SEN ŞEREFSİZ", True),
        ("gerizekalı", "GERİZEKALI", True),
        ("GERİZEKALI", "gerizekalı", True),
        ("ırkçı", "Irkçı", True),
        ("it", "İt", True),
        # Without its dots this word means a border, and with them a nerve.
        ("sinir", "sınır", False),
        ("sınır", "SİNİR", False),
    ],
)
def test_turkish_capitals_match_their_own_small_letters(clean, entry, text, is_found):
    assert bool(find(clean, text, block=[entry]).held) == is_found
