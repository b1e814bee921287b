"""Words in the scripts that have no spaces, or that join particles or vowel signs to letters."""

import numpy as np
import pytest

from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import duplicate_key
from hatekeras.data.inspection import inspect
from hatekeras.data.languages import languages_of
from hatekeras.data.words import count_words, find_words
from hatekeras.tasks import HATEFUL_OR_NOT


@pytest.mark.parametrize(
    ("text", "count", "words"),
    [
        ("", 0, []),
        ("it's #fine, @ana", 3, ["it", "s", "#fine", "@ana"]),
        ("天气很好，走", 3, ["天气", "气很", "很好", "走"]),
        ("ok 用app吧", 2, ["ok", "用", "app", "吧"]),
        ("날씨가 좋아요", 2, ["날씨가", "좋아요"]),
        ("आपका दिन", 2, ["आपका", "दिन"]),
    ],
)
def test_words_are_counted_and_found(text, count, words):
    assert (count_words(text), find_words(text)) == (count, words)


@pytest.mark.parametrize(
    "start", ["看 https://t.example/a1", "看 @ana", "看 @小明 ", "看@小明：", "看"]
)
def test_a_link_or_a_name_does_not_take_the_sentence_after_it_from_a_duplicate_key(start):
    assert duplicate_key(f"{start}天气很好，走吧") == "看天气很好走吧"


def test_a_hashtag_or_a_link_does_not_hide_the_language_after_it():
    for start in ("#周末#", "https://t.example/a1"):
        assert languages_of([f"{start}今天天气很好，我们一起去公园散步吧。"]) == ("zh",)


def test_inspection_finds_the_words_inside_chinese_and_korean_sentences():
    hateful = [
        f"{first}傻瓜{last}" for first, last in zip("你他她是真个", "啊吧呀吗呢了", strict=True)
    ]
    texts = [*hateful, *["今天天气很好我们去公园"] * 8, "바보야 안녕"]
    corpus = Corpus(
        name="site",
        task=HATEFUL_OR_NOT,
        ids=np.array([f"site:{row}" for row in range(len(texts))], dtype=object),
        texts=np.array(texts, dtype=object),
        labels=np.array([int(text in hateful) for text in texts]),
        splits=np.full(len(texts), "train", dtype=object),
    )
    found = inspect(corpus, terms=["去公园", "바보"])
    assert [each.term for each in found.telling_terms["hateful"]] == ["傻瓜"]
    assert [shift.first.rows for shift in found.shifts] == [8, 1]
    assert found.splits["train"].words["median"] == 6
