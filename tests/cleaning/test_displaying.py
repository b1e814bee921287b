import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatekeras.cleaning.colours import without_possible_codes
from hatekeras.cleaning.displaying import as_displayed
from hatekeras.scoring.onnx.strings import PlainStrings

STRINGS = PlainStrings()
WORDS = st.lists(st.sampled_from(["Those", "people", "are", "a", "menace"]), min_size=2, max_size=6)
SENTENCES = WORDS.map(lambda words: "Such " + " ".join(words))


def shown(text):
    return as_displayed(STRINGS, text).replace("\u202e", "").replace("\u202c", "")


@pytest.mark.parametrize(
    "codes",
    [
        ["§c", "§4", "§l", "§#ff00aa"],
        ["&c", "&4", "&l", "&amp;e"],
        ["\x1b[31m", "\x1b[0m", "\x1b[1;38;5;208m"],
        ["\x034", "\x0312,01", "\x02", "\x0f"],
    ],
)
@given(data=st.data(), sentence=SENTENCES, by_letter=st.booleans())
def test_colour_codes_go(codes, data, sentence, by_letter):
    parts = list(sentence) if by_letter else [f"{word} " for word in sentence.split()]
    coloured = "".join(data.draw(st.sampled_from(codes)) + part for part in parts)
    assert shown(coloured).strip() == sentence


@pytest.mark.parametrize("stored", ["I ^1hate^7 you", "I |cffff0000hate|r you"])
def test_other_games_codes_go(stored):
    assert shown(stored) == "I hate you"


@pytest.mark.parametrize("emoji", [" :clap: ", "<:pepe:123456789012345678>"])
def test_a_text_is_also_read_without_its_shortcodes(emoji):
    assert without_possible_codes(STRINGS, emoji.join(["go", "back"])).split() == ["go", "back"]
    assert without_possible_codes(STRINGS, "at 12:30:45, see: this") == ""


@given(SENTENCES, st.randoms(), st.integers(1, 5), st.sampled_from(["NFC", "NFD"]))
def test_zalgo_goes_even_after_a_site_has_normalised_it(sentence, rng, depth, form):
    marks = [chr(code) for code in range(0x300, 0x340)]
    zalgo = "".join(c + "".join(rng.choices(marks, k=depth)) + "\u0349" for c in sentence)
    assert shown(unicodedata.normalize(form, zalgo)) == sentence


@pytest.mark.parametrize("line", ["\u0336", "\u0332", "\u0338", "&#822;"])
def test_a_line_through_a_word_goes_and_its_accents_stay(line):
    assert shown("".join(letter + line for letter in "los niños")) == "los niños"


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("\u202eyawa og\u202c now", "go away now"),
        ("so \u202eyawa og\nnext line", "so go away\nnext line"),
        ("&#x202E;yawa og", "go away"),
        ("\u202eשלום עולם\u202c", "שלום עולם"),
    ],
)
def test_an_override_is_read_in_the_order_shown(stored, expected):
    assert shown(stored) == expected


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252"])
@pytest.mark.parametrize("text", ["don’t", "café à côté", "so 😂😂", "привет", "مرحبا", "łódź"])
def test_mis_decoded_utf8_is_repaired_beside_sound_text(text, encoding):
    garbled = "".join(bytes([b]).decode(encoding, "ignore") or chr(b) for b in text.encode())
    assert shown(f"{garbled} né 🙂") == f"{text} né 🙂"


@pytest.mark.parametrize(
    "text",
    [
        "R&D, Q&A, AT&T, rock&roll, cats &dogs &amp; &lt;B&gt;",
        "https://a.example/?x=1&cName=2&b&c3",
        "under §4, §12a, §4ff. and § 7 b",
        "one\x1ftwo",
        "x^2 + 2^8y, cat a|cut|rev",
        "„Fuß“ voilà\xa0» IRMÃ” CAFÉ… Úžas víš…",
        unicodedata.normalize("NFD", "Tiếng Việt rất đẹp, Ẹ káàárọ̀, déjà été"),
        "שָׁלוֹם مَرْحَبًا नहीं ( ͡° ͜ʖ ͡°) 1️⃣",
    ],
)
def test_ordinary_writing_stays_as_it_is(text):
    assert as_displayed(STRINGS, text) == text
