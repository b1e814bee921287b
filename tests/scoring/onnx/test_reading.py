"""Both engines read a text alike: the same cleaning, token ids, windows and unreadable marks."""

import json

import pytest
import tensorflow as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import tiny_families, tiny_modernbert

from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.sanitising import sanitise
from hatekeras.cleaning.scripts import in_other_script
from hatekeras.cleaning.steps import Steps, cleaner
from hatekeras.encoders.transformer.pretrained import open_transformer, tokenizer_of
from hatekeras.limits import to_bytes
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.runs.assets import Assets
from hatekeras.runs.ready import ready_models
from hatekeras.scoring.onnx.languages import PlainDetector
from hatekeras.scoring.onnx.strings import PlainStrings
from hatekeras.scoring.onnx.tokenizer import TokenIds, build_tokenizer
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.languages import LanguageDetector
from hatekeras.text.scripts import is_unreadable

STRINGS = PlainStrings()
FRAGMENTS = [
    *(
        "the ",
        "people",
        " ",
        "  ",
        "\n",
        "\n> ",
        "\t",
        "\0",
        "\x85",
        "a",
        "I",
        "'s",
        "!",
        "*",
        "**",
    ),
    *("pepole", "goooood", "f*ck", "becuase", "ofthe", "h4te", "w@ll", "h a t e ", "k.i.l.l"),
    *("#", "#NoWay", "#buildthewall", "@", "@go_back_home", "a@b.org", "https://a.org/x-yy-zz"),
    *("&amp;", "&#39;", "&#x1F600;", "&#xD800;", "&#xFFFE;", "&#9999999;", "&nope;", "&#146;"),
    *("<b>", "</p>", "[quote=a]", "[/quote]", "[x](http://a.org)", "`", "~~", ":)", "<3", "xD"),
    *(
        "😂",
        "😂😂😂",
        "❤️",
        "👩🏿\u200d🌾",
        "🇳🇴",
        "🇼",
        "ⓦ",
        "🅰️",
        "ｗ",
        "𝐛",
        "\U0001ccd6",
        "ᴀ",
        "\u200b",
    ),
    *("ß", "İ", "ΟΣ", "ς", "é", "e\u0301", "раз", "公", "한", "नहीं", "’", "…", "\ufffd", "\uffff"),
    *("12", "3:45 pm", "5%", "[SEP]", "</s>", "<unk>", "a1" * 70, "thisisallruntogether" * 3),
    *('<a title="go away" b=c>', "[spoiler=", "]", '"', "@people ", "@the @wall", "RT @ab:"),
    *("www.a.org/the+w4ll%20%C3%A9%00%FF", "/2020/", "@buildthewall", "\ufdd0", "&#xFDD4;"),
    *("\x1b[31m", "\x034", "\x02", "\x01", "§c", " &cHi", "&d", "\u202e", "\u202c", "שלום"),
    *("\u0336", "\u0316\u0301", "Ã©", "ðŸ\x90·", "à\x80\x80", "...", " 👏 ", "a.b.cd.ef", "\ufdfa"),
    *("Ana María Ruiz ", "Leonardo da Vinci, ", "the wall " * 21),
    *("no entiendo por qué ", "ich habe keine zeit ", "we went to the market on sunday "),
]
PARTS = st.one_of(
    *[st.sampled_from(FRAGMENTS).map(to_bytes)] * 6,
    st.text(st.characters(max_codepoint=0x17FF, exclude_categories=["Cn"]), max_size=3).map(
        to_bytes
    ),
    st.binary(max_size=3),
)
TEXTS = st.lists(st.lists(PARTS, max_size=14).map(b"".join), min_size=1, max_size=6)
EVERY_FRAGMENT = [*map(to_bytes, FRAGMENTS), to_bytes(" ".join(FRAGMENTS)), b""]


def traced(function):
    graph = tf.function(function, input_signature=[tf.TensorSpec([None], tf.string)])
    return lambda texts: graph(tf.constant(texts, tf.string))


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    """The word lists of the model that ships."""
    folder = tmp_path_factory.mktemp("assets")
    stored = json.loads((ready_models()["moderator"] / "assets.json").read_bytes())
    for name, content in stored.items():
        (folder / name).write_bytes(content.encode())
    return Assets(folder)


@pytest.fixture(scope="module", params=[(), ("drop_numbers", "drop_punctuation", "lowercase")])
def engines(request, assets):
    steps = CleaningSettings(**{n: n not in request.param for n in CleaningSettings.model_fields})
    lexicon = assets.lexicon(steps)
    return Cleaner(steps, *lexicon), Steps(STRINGS, steps, lexicon)


@pytest.fixture(scope="module")
def cleaners(engines):
    return traced(engines[0]), cleaner(engines[1])


@pytest.fixture(scope="module")
def readers(engines):
    return traced(engines[0].readings), reader(engines[1])


@given(TEXTS)
@example(EVERY_FRAGMENT)
@settings(max_examples=100)
def test_a_text_has_the_same_readings(readers, texts):
    in_graph, plain = readers
    readings, text_indices = (each.numpy().tolist() for each in in_graph(texts))
    assert list(zip(text_indices, map(bytes.decode, readings), strict=True)) == [
        (index, reading)
        for index, text in enumerate(texts)
        for reading in dict.fromkeys(plain(text).split("\n"))
    ]


@given(TEXTS)
@example(EVERY_FRAGMENT)
@settings(max_examples=100)
def test_cleaning_gives_the_same_text(cleaners, texts):
    in_graph, plain = cleaners
    assert list(map(plain, texts)) == [text.decode() for text in in_graph(texts).numpy()]


WORDPIECES = {
    "uncased": {},
    "cased": {"lowercase": False},
    "with accents": {"strip_accents": False},
    "published": {"exact_wordpiece": True},
}


@pytest.fixture(scope="module", params=[*WORDPIECES, "roberta", "xlm-roberta", "modernbert"])
def tokenizers(request, assets, tmp_path_factory):
    if request.param in WORDPIECES:
        config = assets.config.model_copy(update=WORDPIECES[request.param])
        vocabulary = assets.vocabulary
    else:
        folder = tmp_path_factory.mktemp("tiny")
        if request.param == "modernbert":
            tiny_modernbert.write(folder)
        else:
            tiny_families.write(folder, request.param)
        encoder = open_transformer(folder)
        config, vocabulary = encoder.config, encoder.subwords
    return tokenizer_of(config, vocabulary), TokenIds(build_tokenizer(config, vocabulary), config)


@given(TEXTS)
@example(EVERY_FRAGMENT)
@settings(max_examples=40)
def test_tokenizing_gives_the_same_ids(tokenizers, texts):
    in_graph, plain = tokenizers
    assert (tuple(plain.boundaries), plain.reads_raw_text) == (
        in_graph.boundaries,
        in_graph.reads_raw_text,
    )
    texts = [STRINGS.decode(t) if plain.reads_raw_text else sanitise(STRINGS, t) for t in texts]
    assert list(map(plain, texts)) == in_graph(tf.constant(texts)).to_list()


@pytest.fixture(scope="module", params=[("en",), ("es", "en", "ru")])
def markers(request, assets):
    languages = request.param
    detector, plain = LanguageDetector(assets.profiles), PlainDetector(assets.profiles, languages)

    def in_graph(texts):
        is_other = is_unreadable(texts, ["Latin"])
        is_foreign = detector.read(texts, tf.zeros_like(is_other), languages)[0]
        return is_other, is_foreign, detector.read(texts, is_other, languages)[1]

    def marks(text):
        is_other = in_other_script(STRINGS, text, ["Latin"])
        return is_other, plain.read(text, False)[0], plain.read(text, is_other)[1].encode()

    return traced(in_graph), marks


@given(TEXTS)
@example(EVERY_FRAGMENT)
def test_the_same_texts_are_unreadable_and_in_the_same_language(markers, texts):
    in_graph, plain = markers
    expected = zip(*(each.numpy().tolist() for each in in_graph(texts)), strict=True)
    assert [plain(sanitise(STRINGS, text)) for text in texts] == list(expected)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    # The long s, U+017F, matches a plain one when case is ignored.
    [("é", "as"), ("é|s", "a-"), (r"é|\Bs", "a-"), (r"é|(?i:\x{17F})", "a-")],
)
def test_a_pattern_is_skipped_for_ascii_only_if_it_cannot_match(pattern, expected):
    assert PlainStrings().replace("as", pattern, "-") == expected
    assert PlainStrings().replace("aé", pattern, "-") == "a-"
