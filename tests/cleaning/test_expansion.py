import sys

import pytest
import tensorflow as tf

from hatekeras.cleaning import expansion
from hatekeras.cleaning.emoji_naming import emoji_names
from hatekeras.cleaning.steps import Lexicon, Steps, cleaner
from hatekeras.limits import MAX_EXPANDING_CHARACTERS
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.scoring.onnx.strings import PlainStrings
from hatekeras.text.cleaning import Cleaner, is_truncated

STRINGS = PlainStrings()
STEPS = CleaningSettings(unescape_html=True, undo_disguises=True, name_emoji=True)
LEXICON = Lexicon(["the"], {"😂": "face with tears of joy", "⏯": "play or pause button"}, [])


@pytest.mark.parametrize("padding", ["\ufdfa", "㌖\ufdfb ", "😂⏯", "&#xFDFA;", "ï·º", "%EF%B7%BA"])
def test_padding_is_left_out_and_hides_no_word_on_either_engine(padding):
    half = padding * (49_000 // len(padding.encode()))
    data = f"start {half} middle {half} end".encode()
    assert cleaner(Steps(STRINGS, STEPS, LEXICON))(data) == "start middle end"
    assert Cleaner(STEPS, *LEXICON)(tf.constant([data])).numpy().tolist() == [b"start middle end"]
    assert is_truncated(tf.constant([data])).numpy().tolist() == [True]


def test_a_text_at_the_limit_is_read_whole():
    data = "😂⏯".encode() * (MAX_EXPANDING_CHARACTERS // 2)
    assert (
        cleaner(Steps(STRINGS, STEPS, LEXICON))(data).count("joy") == MAX_EXPANDING_CHARACTERS // 2
    )
    assert is_truncated(tf.constant([data, data + "😂".encode()])).numpy().tolist() == [False, True]


def test_every_emoji_and_every_character_that_more_than_doubles_is_counted(monkeypatch):
    characters = filter(str.isprintable, map(chr, range(sys.maxunicode)))
    growing = [c for c in characters if len(STRINGS.normalise(c).encode()) > 2 * len(c.encode())]
    assert "\ufdfa" in growing
    monkeypatch.setattr(expansion, "MAX_EXPANDING_CHARACTERS", 0)
    expanding = {*growing, *(sequence[0] for sequence in emoji_names())}
    assert [each for each in expanding if not expansion.is_padded(STRINGS, each)] == []
