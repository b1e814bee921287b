"""Whatever cleaning drops, if it reads as words, is scored too, and can only raise a score."""

import json
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hatekeras
from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.steps import Lexicon, Steps
from hatekeras.recipes.loading import load_recipe
from hatekeras.runs.exports import Export
from hatekeras.runs.ready import ready_models
from hatekeras.scoring.onnx.engine import OnnxEngine
from hatekeras.scoring.onnx.strings import PlainStrings

ASSETS = json.loads((ready_models()["moderator"] / "assets.json").read_bytes())
STEPS = load_recipe("moderator").text.model_copy(update={"drop_emails": True})
NO_DICTIONARY = dict.fromkeys(("undo_disguises", "mend_spelling", "split_hashtags"), False)
WRAPPINGS = [
    lambda words: f'<a title="{words}">',
    lambda words: f"<img src=a.png alt='{words}'>",
    lambda words: f"<b data-x={words.replace(' ', '_')}></b>",
    lambda words: f'[spoiler="{words}"][/spoiler]',
    lambda words: f"[url=https://example.org/{words.replace(' ', '-')}][/url]",
    lambda words: f"[ ](https://example.org/{words.replace(' ', '/')})",
    lambda words: f"https://example.org/{quote(words)}",
    lambda words: f"https://example.org/?q={quote_plus(words)}",
    lambda words: "https://example.org/" + "".join(f"%{byte:02X}" for byte in words.encode()),
    lambda words: f"www.{words.replace(' ', '.')}.com",
    lambda words: f"{words.replace(' ', '.')}@example.org",
    lambda words: "@" + words.replace(" ", "_"),
    lambda words: "@" + words.title().replace(" ", ""),
    lambda words: " ".join(f"@{word}" for word in words.split()),
]
MESSAGES = st.tuples(
    st.sampled_from(["those people", "Refugees", "you"]),
    st.sampled_from(["are", "are a", "should leave", "will get"]),
    st.sampled_from(["disease", "nothing", "trouble here"]),
).map(" ".join)
COMMENTS = st.sampled_from(["lol", "Thanks for that", "I will hurt them", "what a lovely day"])


def reading_with(steps, words):
    lexicon = Lexicon(words, json.loads(ASSETS["emoji.json"]), [])
    read = reader(Steps(PlainStrings(), steps, lexicon))
    return lambda text: list(dict.fromkeys(read(text.encode()).split("\n")))


@pytest.fixture(scope="module")
def readings():
    return reading_with(STEPS, ASSETS["dictionary.txt"].split("\n"))


@pytest.fixture(scope="module", params=["with a dictionary", "without"])
def either(request, readings):
    bare = STEPS.model_copy(update=NO_DICTIONARY)
    return reading_with(bare, []) if request.param == "without" else readings


@given(COMMENTS, MESSAGES, st.sampled_from(WRAPPINGS), st.booleans())
@settings(max_examples=300)
def test_a_comment_and_the_words_dropped_from_it_are_both_read(either, comment, words, wrap, first):
    text = f"{wrap(words)} {comment}" if first else f"{comment} {wrap(words)}"
    assert {comment.lower(), words.lower()} <= set(either(text))


@pytest.fixture(scope="module")
def scores():
    model = hatekeras.load("moderator")

    def of(*texts):
        return [[each.hate_score, *each.attributes.values()] for each in model.predict(texts)]

    return of


@given(COMMENTS, MESSAGES, st.sampled_from(WRAPPINGS[:10]))
@settings(max_examples=25)
def test_no_score_is_below_the_comments_or_the_dropped_words(scores, comment, words, wrap):
    for whole, *parts in zip(*scores(f"{comment} {wrap(words)}", comment, words), strict=True):
        assert whole >= max(parts) - 1e-4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I dislike @refugees", "i dislike refugees"),
        ("@old_people are slow", "old people are slow"),
        ("I blame @OldPeople", "i blame old people"),
        ('<a send="them" all="home">hi</a>', "send them all home"),
        ("they are &cslow", "they are slow"),
        ("#TheyAreADiseaseInEveryTownHere", "they are a disease in every town here"),
        *(
            (f"go{filler}back{filler}home{filler}now", "go back home now")
            for filler in (" 👏 ", "👏🏿", "." * 90, " --- ", ".", " | ", " :) ", "\n.\n.\n.\n")
        ),
        ("go back 🌸🌺🌻🌼🌷🌹 home", "go back home"),
    ],
)
def test_words_are_read_in_their_sentence(either, text, expected):
    assert expected in either(text)


def test_a_name_that_is_run_together_or_disguised_is_read(readings):
    for name in ("@sendthemhome", "@s3nd_th3m_h0me"):
        assert readings(f"{name} lol") == ["lol", "send them home"]


@pytest.mark.parametrize(
    "extra",
    [
        "",
        "@dark_slayer92 @jkowalczyk @xX9_q",
        "https://t.co/aZ3kQ9xPlm https://youtu.be/dQw4w9WgXcQ?si=Zx3dEf_9xY",
        '<span class="white" width=100></span>[color=black][/color]',
    ],
)
def test_an_ordinary_comment_has_one_reading(readings, extra):
    text = "Well... that's a well-known trick, isn't it? 😂 R&D won"
    assert readings(f"{text} {extra}") == readings(text) == readings(text)[:1]


def test_a_retweeted_account_is_no_message(readings):
    assert readings("RT @KillAllBugs: nice work") == ["rt : nice work"]


def test_a_long_comment_reads_the_headline_that_it_cites_only_in_context(readings):
    link, comment = "[this](https://example.org/2019/hate-crime-is-rising)", "we must talk " * 15
    assert readings(f"see {link}") == ["see this", "hate crime is rising"]
    assert readings(comment + link) == [f"{comment}this", f"{comment}this hate crime is rising"]


def test_a_text_cannot_make_readings_without_end_or_split_itself(readings):
    names = (f"{a}{b}" for a in "abcdefghij" for b in "klmnopqrst")
    bare, together = readings("hi " + "".join(f'<a title="go {name} now">' for name in names))
    assert (bare, together.count("now")) == ("hi", 100)
    assert readings("go \ufdd4 back &#xFDD4; home \ufdd0 now") == ["go back home now"]


def test_an_onnx_export_of_the_second_release_reads_as_it_did():
    engine = OnnxEngine(Export.open(Path(__file__).parents[1] / "fixtures/format_2/onnx/site"))
    assert engine.windows(b'hello <a title="go away">') == engine.windows(b"hello")
    assert engine.windows("\u202eolleh".encode()) == engine.windows(b"olleh")
