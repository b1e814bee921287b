from random import Random

import pytest
import tensorflow as tf

from hatekeras.data.obfuscation import OBFUSCATIONS, respell
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.scripts import is_unreadable, learnt_scripts

SENTENCE = "those little neighbours always grumble about everything"
# Each of the later words is what some number or code would spell.
WORDS = [*SENTENCE.split(), "ist", "bos", "sam", "bit", "ios", "sab", "slow"]
UNMASK = Cleaner(CleaningSettings(undo_disguises=True), WORDS)


def unmasked(texts):
    return [text.decode() for text in UNMASK(tf.constant(texts)).numpy()]


@pytest.mark.parametrize("kind", sorted(set(OBFUSCATIONS) - {"starred letters"}))
def test_a_disguised_word_is_read_as_the_plain_one(kind):
    disguised = [respell(SENTENCE, OBFUSCATIONS[kind], Random(seed), 1) for seed in range(60)]
    assert SENTENCE not in disguised
    # At a word's start, these two are taken for punctuation.
    disguised = [text for text in disguised if " |" not in text and " !" not in text]
    assert set(unmasked(disguised)) == {SENTENCE}


def test_ordinary_text_is_left_alone():
    texts = [
        "the 1st of the 80s, at 5am on a B17 for $105",
        "row C 4 seat 1 0 5, it's a b grade",
        "hello! (really!) a@example.com",
        "Привет, как дела? Γειά σου",
        "",
    ]
    assert unmasked(texts) == texts


def test_a_long_run_of_spaced_letters_is_still_split_into_words():
    assert unmasked([" ".join("slow" * 50)]) == [" ".join(["slow"] * 50)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明日は雨です", True),
        ("死", True),
        ("Это плохо, ok", True),
        ("a long English sentence " * 20 + "και μια πρόταση στα ελληνικά εδώ", True),
        ("such nаstу pеорlе", False),
        ("¿qué pasó? ｗｉｄｅ 𝐛𝐨𝐥𝐝", False),
        ("no idea, sorry ¯\\_(ツ)_/¯", False),
        ("¯\\_(ツ)_/¯", False),
        ("ಠ_ಠ 2π r", False),
        ("п л о х о", True),
        ("नहीं", True),
        ("ɢᴏ ᴀᴡᴀʏ", True),
        ("ʎɐʍɐ oƃ", True),
        ("🙏 123", False),
        ("", False),
    ],
)
def test_text_in_another_script_is_marked(text, expected):
    assert is_unreadable(tf.constant([text]), ["Latin"]).numpy().tolist() == [expected]


def test_the_scripts_come_from_the_training_texts():
    texts = [text.encode() for text in ["good morning to you all"] * 9 + ["доброе утро ツ"]]
    assert learnt_scripts(texts) == ("Latin", "Cyrillic")
    assert not is_unreadable(tf.constant(["привет"]), learnt_scripts(texts))
    assert learnt_scripts(["ⴰⵣⵓⵍ".encode(), b"12"]) == ()
