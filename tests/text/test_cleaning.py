import html
import re

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from hatekeras.cleaning.emoji_naming import emoji_names
from hatekeras.recipes.loading import load_recipe
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.dictionary import rank_words

WORDS = ["the", "not", "no", "is", "a", "wall", "build", "racism", "race", "más", "all"]
EMOJI = emoji_names()
EXAMPLES = [
    ("drop_markup", "a**b**c d*e*f g||h||i j~~k~~l m`n`o __p__", "abc def ghi jkl mno p"),
    ("drop_markup", "a<b></b>b<i>c</I> d[b]e[/b][color=red]f<br/>g", "abc def g"),
    ("drop_markup", '<p>see <a href="http://a.example/b" class=c>it</a></p>', "see it"),
    ("drop_markup", "[see](https://a.example) <:cat_wave:12>", "see :cat_wave:"),
    ("drop_markup", "[quote=ana]no[/quote]yes", '"no" yes'),
    ("drop_urls", "at www.build-the-wall.example/x?id=aBcDe now", "at build the wall now"),
    ("drop_mentions", "@build_the_wall @ana_maria @BuildTheWall", "build the wall Build The Wall"),
    ("drop_mentions", "@this_is_a_wall @IBuildAWall", "this is a wall I Build A Wall"),
    ("undo_disguises", "#TheseAreAllJustAWallToBuild", "#TheseAreAllJustAWallToBuild"),
    ("undo_disguises", "buildthewall" * 3, "build the wall build the wall build the wall"),
    ("unescape_html", "a &amp; b &#128514; &#x27; &#146; &nope; &", "a & b 😂 ' ’ &nope; &"),
    ("unescape_html", "&amp;lt; a&#0;b&#1;c &#9999999; &#xD800;d", "&lt; a b c d"),
    ("drop_urls", "see HTTPS://t.co/a?b=1 www.example.com/x awww.yes", "see awww.yes"),
    ("drop_urls", "http://t.co/x”and this", "”and this"),
    ("drop_emails", "ask a.b+c@example.co.uk. or @ana", "ask . or @ana"),
    ("drop_numbers", "on 3/4/2019, 5:30 pm: 12.5% of 1,000 h8 the 2nd", "on , : of h8 the"),
    ("undo_disguises", "r a c i s m, r4c1sm! rаcіsm ｗａｌｌ", "racism, racism! racism wall"),
    ("undo_disguises", "bu1ld a wa11 b.u.i.l.d t h e w a l l", "build a wall build the wall"),
    ("undo_disguises", "zxqvа w@ll ra$ism ʀᴀᴄᴇ bu!ld", "zxqva wall ra$ism race build"),
    (
        "name_emoji",
        "rats🐀here ❤️ 😂😂😂 🇳🇴",
        "rats rat here red heart face with tears of joy Norway",
    ),
    ("name_emoji", "👩🏿🌾👍 1️⃣ © ☉", "woman farmer dark skin tone thumbs up 1 © ☉"),
    ("drop_mentions", "@ana_1: hi .@José me@example.com", ": hi . me@example.com"),
    ("drop_emoticons", ":) :-D fine xD <3 ❤️ rats🐀here -_- 👍🏽", "fine rats here"),
    ("drop_emoticons", "note:Dave x<3 at 8:30", "note:Dave x<3 at 8:30"),
    ("split_hashtags", "#notracism, #buildthewall#nomás", "not racism , build the wall no más"),
    (
        "split_hashtags",
        "#NoMás #USAToday2020 #a_b #NOTRACISM",
        "No Más USA Today 2020 a b NOT RACISM",
    ),
    ("split_hashtags", "#ferguson notracism C# #thezxqv", "ferguson notracism C# the zxqv"),
    ("split_hashtags", "#" + "not" * 20, "not" * 20),
    ("mend_spelling", "The waaall, rcaism r*ce zxqv", "The wall, racism race zxqv"),
    ("lowercase", "ÉL Dijo AÑO", "él dijo año"),
    ("lowercase", "İYİ GECELER", "iyi geceler"),
    ("shorten_stretched", "yeeesss good añññ KKK 1000 !!!", "yes good añ KKK 1000 !!!"),
    ("drop_punctuation", "don't-stop… ¿año_1? €", "don t stop año 1"),
]


def clean(cleaner, *texts):
    return [text.decode() for text in cleaner(tf.constant(texts, tf.string)).numpy()]


@pytest.fixture(scope="module")
def full_cleaner():
    cleaner = Cleaner(load_recipe("bert").text, WORDS)
    return tf.function(cleaner, input_signature=[tf.TensorSpec([None], tf.string)])


@pytest.mark.parametrize(("step", "raw", "expected"), EXAMPLES)
def test_each_step_works_alone_and_can_be_switched_off(step, raw, expected):
    assert clean(Cleaner(CleaningSettings(**{step: True}), WORDS, EMOJI), raw) == [expected]
    assert clean(Cleaner(CleaningSettings()), raw) == [raw]


def test_every_step_has_an_example():
    assert {step for step, _, _ in EXAMPLES} == set(CleaningSettings.model_fields)


def test_no_step_defeats_another(full_cleaner):
    raw = "RT @ana: YEEEsss :D &#128514; #NotRacism &amp; http://t.co/x#top the END!!!"
    assert clean(full_cleaner, raw) == ["rt yes not racism the end"]


@pytest.mark.parametrize(
    "raw", [b"one\x00TWO", b"one\xff\xfeTWO", b"one\xed\xa0\x80TWO", "o\u200bn\ue105e\xa0\ufeffTWO"]
)
def test_nothing_is_lost_after_a_bad_byte(full_cleaner, raw):
    assert clean(full_cleaner, raw) == ["one two"]


def test_what_only_looks_like_markup_stays_and_a_quote_is_marked():
    cleaner = Cleaner(CleaningSettings(drop_markup=True))
    texts = ["if a < b and c > d: a * b * c", "<i hate you> [b all]", "I <3 f*ck 2*3*4", ">:("]
    assert clean(cleaner, *texts) == texts
    assert clean(cleaner, "> go away\n\nThat is rude") == ['"go away" That is rude']


def test_enclosed_letters_are_letters_and_flags_are_flags():
    texts = ["🅆🄰🄻🄻", "🅦🅐🅛🅛", "🆆🅰️🅻🅻", "ⓦⓐⓛⓛ", "🇼🇦🇱🇱", "🇳🇬🇵🇱"]
    assert clean(Cleaner(CleaningSettings()), *texts) == ["wall"] * 5 + texts[5:]


def test_a_text_is_read_as_it_stands_where_cleaning_would_erase_it(full_cleaner):
    texts = ["@GoAway", "www.goaway.example", "🐀🔪", "@ana hi", " \u200b"]
    assert clean(full_cleaner, *texts) == ["goaway", "www goaway example", "🐀🔪", "hi", ""]


def test_a_run_of_letters_does_not_cross_texts(full_cleaner):
    assert clean(full_cleaner, "too", "oops", "") == ["too", "oops", ""]
    assert clean(full_cleaner) == []


UNESCAPER = Cleaner(CleaningSettings(unescape_html=True))
SHORTENER = Cleaner(CleaningSettings(shorten_stretched=True))


@given(st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0xFFF0)))
def test_unescaping_undoes_escaping(text):
    decimal = html.escape(text).encode("ascii", "xmlcharrefreplace").decode()
    hexadecimal = "".join(f"&#x{ord(character):X};" for character in text)
    assert clean(UNESCAPER, decimal, hexadecimal) == [text, text]


@given(st.lists(st.text("abñ1!", max_size=12), max_size=4))
def test_shortening_matches_a_back_reference(texts):
    def shortened(word):
        return re.sub(r"(.)\1\1+", r"\1", word[0])

    assert clean(SHORTENER, *texts) == [re.sub("[abñ]{4,}", shortened, text) for text in texts]


def test_the_dictionary_joins_slang_and_vocabulary():
    texts = ["lol #onlyatag @name", "LOL once #onlyatag", "copied", "RT Copied!"]
    assert sorted(rank_words(texts, ["[CLS]", "q", "The", "##s"], 2)) == ["lol", "the"]
