from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.steps import Lexicon, Steps
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.scoring.explanation import explain_text, sentences
from hatekeras.scoring.onnx.strings import PlainStrings
from hatekeras.scoring.result import Result

WEIGHTS = {"vile": 3, "pests": 1, "🐀": 2, "n a s t y": 1.5, "dear": -2}
WEIGHTS |= {"害虫": 2.5, "讨厌": 1, "해충": 2, "놈": 1, "कीड़े": 2}


def score(texts):
    """A model whose log-odds are a sum, so that each word's true weight is known."""
    scores = [expit(sum(w for word, w in WEIGHTS.items() if word in text) - 2) for text in texts]
    return [Result("", p, {"fine": 1 - p, "hate": p}) for p in scores]


def explain(text, scorer=score):
    return explain_text(text, score([text])[0], scorer, ["hate"])


def test_each_word_gets_its_true_weight_and_its_place_in_the_original():
    text = "😀 Dear,\u200b dear vile\tpests🐀 are n a s t y!"
    found = explain(text)
    assert [(text[word.start : word.end], word.weight) for word in found.words] == [
        (word, pytest.approx(WEIGHTS[word])) for word in ("vile", "🐀", "n a s t y", "pests")
    ]
    assert found.passage is None


@pytest.mark.parametrize("end", [". ", " "])
def test_a_long_text_is_narrowed_to_its_passage_with_bounded_work(end):
    filler, scored = f"The train left on time{end}" * 200, []
    text = f"{filler}Those vile pests{end}{filler}"
    found = explain(text, lambda texts: scored.extend(texts) or score(texts))
    assert found.passage.text == text[found.passage.start : found.passage.end]
    assert len(found.passage.text.split()) <= (3 if end == ". " else 40)
    assert [word.start for word in found.words] == [text.index("vile"), text.index("pests")]
    assert sum(map(len, scored)) < 4 * len(text)


def test_a_few_words_in_a_sea_of_marks_are_cheap_too():
    text, scored = f"vile {'!' * 50_000} pests", []
    found = explain(text, lambda texts: scored.extend(texts) or score(texts))
    assert (found.passage.text, max(map(len, scored))) == ("vile", len("pests"))


@given(st.lists(st.sampled_from([*WEIGHTS, " ", ". ", "\n"]) | st.text(), max_size=90).map("".join))
def test_offsets_always_cut_the_original(text):
    assert all(w.text == text[w.start : w.end] != "" for w in explain(text).words)
    bounds = [place for pair in sentences(text) for place in pair]
    assert bounds == sorted(bounds)


def test_each_likely_attribute_has_words_of_its_own():
    def both(texts):
        insults = (expit(4 * ("fool" in text) - 2) for text in texts)
        pairs = zip(score(texts), insults, strict=True)
        return [replace(each, attributes={"insult": p, "threat": 0.1}) for each, p in pairs]

    found = explain_text("vile fool", both(["vile fool"])[0], both, ["hate"])
    assert [word.text for word in found.words] == ["vile"]
    assert list(found.attributes) == ["insult"]
    assert [(w.text, round(w.weight, 3)) for w in found.attributes["insult"].words] == [("fool", 4)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("§athose §cvile §ep§6ests", ["vile", "p§6ests"]),
        ("\x1b[31mvile\x1b[0m \x034pests", ["vile", "pests"]),
        ("so " + "".join(f"{letter}{chr(0x316) * 12}" for letter in "vile"), None),
        ("see https://a.example/so%20vile%20%70%65%73%74%73", ["vile", "%70%65%73%74%73"]),
        ("cafÃ© pestsðŸ\x90€", ["ðŸ\x90€", "pests"]),
        ("The train left on time. " * 9 + "\u202eetal si sub eht .eliv os", ["eliv"]),
    ],
)
def test_a_disguised_word_is_pointed_at_whole_and_without_its_codes(text, words):
    read = reader(Steps(PlainStrings(), CleaningSettings(drop_urls=True), Lexicon([], {}, [])))

    def scorer(texts):
        return score([read(each.encode()) for each in texts])

    found = explain_text(text, scorer([text])[0], scorer, ["hate"])
    assert [word.text for word in found.words] == (words or [text.removeprefix("so ")])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("我觉得那些家伙都是害虫，真讨厌", ["害虫", "讨厌"]),
        ("他们是vile害虫", ["vile", "害虫"]),
        ("그 놈 참 해충이다", ["해충이다", "놈"]),
        ("저사람들은전부해충이라고생각한다", ["해충"]),
        ("वे सब कीड़े हैं", ["कीड़े"]),
    ],
)
def test_words_are_pointed_at_in_other_scripts(text, words):
    found = explain(text)
    assert [word.text for word in found.words] == words
    assert found.words[0].weight == pytest.approx(max(w for k, w in WEIGHTS.items() if k in text))


@pytest.mark.parametrize("end", ["。", "，", ""])
def test_a_long_chinese_text_is_narrowed_to_its_passage_with_bounded_work(end):
    filler, scored = f"火车今天准时出发了{end}" * 100, []
    text = f"{filler}他们是害虫{end}{filler}"
    found = explain(text, lambda texts: scored.extend(texts) or score(texts))
    assert len(found.passage.text) <= (5 if end == "。" else 90)
    assert [(word.text, word.start) for word in found.words] == [("害虫", text.index("害虫"))]
    assert len(scored) < 300


@pytest.mark.parametrize(
    "parts",
    [
        ["今天天气很好，气温是23.5度。", "走吧！", "真的?", "好"],
        ["날씨가 좋다.", "공원에 가자! ", "그래"],
        ["आज मौसम अच्छा है। ", "चलो"],
        ["كيف حالك؟ ", "بخير"],
        # A long sentence is cut between its clauses.
        ["火车今天准时出发，" * 10, "火车今天准时出发"],
    ],
)
def test_sentences_end_where_each_script_ends_them(parts):
    starts = [start for start, _ in sentences("".join(parts))]
    assert starts == [len("".join(parts[:number])) for number in range(len(parts))]
