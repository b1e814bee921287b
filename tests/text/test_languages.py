import pytest
import tensorflow as tf

from hatekeras.data.langid_ngrams import ngram_profiles
from hatekeras.text.languages import LanguageDetector

SPANISH = "No entiendo por qué siempre tenemos que esperar tanto"
ENGLISH_PAGE = (
    "We left the harbour before dawn, with enough bread and water for three days at sea. By noon "
    "the wind had dropped, and our captain told long stories about his childhood on a farm. Nobody "
    "believed that he could ride a bull, though everyone laughed until evening came and stars rose."
)


@pytest.fixture(scope="module")
def read():
    detector = LanguageDetector(ngram_profiles())

    def found(texts, languages=("en",), in_other_script=False):
        flags = tf.fill([len(texts)], in_other_script)
        flags, codes = detector.read(tf.constant(texts, tf.string), flags, languages)
        return flags.numpy().tolist(), [code.decode() for code in codes.numpy()]

    return found


@pytest.fixture(scope="module")
def is_foreign(read):
    return lambda *arguments: read(*arguments)[0]


def test_each_text_is_given_its_language(read):
    texts = {
        "en": f"{ENGLISH_PAGE} {SPANISH}",
        "es": SPANISH,
        "nl": "Waarom moeten we altijd zo lang wachten op de bus",
        "ar": "لا أفهم لماذا يجب أن ننتظر دائما",
        "fa": "امروز هوا خیلی خوب است ولی من در خانه می‌مانم",
        "hi": "मुझे नहीं पता कि हमें इतना इंतज़ार क्यों करना पड़ता है",
        "und": "🙂 42",
    }
    flags, codes = read(list(texts.values()), ("en", "es", "ar", "hi"))
    assert codes == list(texts)
    assert [code for code, flag in zip(codes, flags, strict=True) if flag] == ["nl", "fa"]


def test_a_word_or_two_are_in_the_models_language_unless_their_script_is_not(read):
    assert read(["gracias", "ok"]) == ([False, False], ["en", "en"])
    assert read(["привет", "今日は晴れです"], in_other_script=True) == ([True, True], ["ru", "ja"])


def test_a_mixture_of_learnt_languages_is_readable(is_foreign):
    mixed = [f"{SPANISH}, aber ich habe heute leider keine Zeit für euch"]
    assert (is_foreign(mixed, ("en", "es", "de")), is_foreign(mixed)) == ([False], [True])


def test_other_languages_in_latin_letters_are_foreign(is_foreign):
    texts = [
        SPANISH,
        SPANISH.upper(),
        "Ich habe heute leider keine Zeit für euch",
        "você não sabe o que está falando, cara",
        "je ne comprends pas pourquoi tu dis ça",
        "non ho capito niente di questa storia",
        "nie wiem, o czym ty w ogóle mówisz",
        "bugün hava çok güzel ama evde kalacağım",
    ]
    assert is_foreign(texts) == [True] * len(texts)


def test_slang_names_loans_and_code_are_not(is_foreign):
    texts = [
        "",
        "brb ty",
        "nah fam u trippin fr",
        "Antonio Banderas was in it",
        "we had chorizo and paella, very c'est la vie",
        "gracias " * 30,
        "see https://ejemplo.es/no-entiendo-por-que-siempre @tenemos_que_esperar",
        "for i in range(n): xs[i] = foo_bar(i)",
        "🙂",
        ENGLISH_PAGE,
    ]
    assert is_foreign(texts) == [False] * len(texts)


def test_a_text_is_foreign_only_by_its_ordinary_words(is_foreign):
    english = [
        "São Paulo",
        "Ursula von der Leyen",
        "Welcome Grzegorz Szczepański, Małgorzata Wiśniewska and Przemysław Kędzierski",
        "We ate bratwurst, sauerkraut, schnitzel and apfelstrudel",
        "Try the pasta alla puttanesca with some pecorino",
        "Räikkönen, Häkkinen, Kovalainen",
        "fixed in `datos_nuevos` and src/ventanas/cuadros.py",
    ]
    foreign = [SPANISH.title(), "Das Wetter nervt mich", f"Angela Merkel dijo: {SPANISH}"]
    assert is_foreign(english + foreign) == [False] * len(english) + [True] * len(foreign)


def test_english_around_a_foreign_paragraph_does_not_hide_it(is_foreign):
    paragraph = (
        f"{SPANISH}. Mañana vamos a hablar con los vecinos del tercer piso, porque hacen mucho "
        "ruido todas las noches y nadie puede dormir en este edificio desde hace varias semanas."
    )
    assert is_foreign([f"{ENGLISH_PAGE} {paragraph}", ENGLISH_PAGE]) == [True, False]


def test_a_learnt_language_is_not_foreign(is_foreign):
    texts = [SPANISH, "Ich habe heute leider keine Zeit für euch", ENGLISH_PAGE]
    assert is_foreign(texts, ("en", "es")) == [False, True, False]
    assert is_foreign(texts, ("es",)) == [False, True, True]


def test_nothing_is_foreign_to_a_model_whose_language_has_no_profile(read):
    assert read([SPANISH], ("en", "yo")) == read([SPANISH], ()) == ([False], ["und"])


def test_a_text_is_judged_alike_in_any_batch_and_with_any_bytes(is_foreign):
    texts = [b"\xff\x00" + SPANISH.encode(), b"", SPANISH.encode(), b"que"]
    assert is_foreign(texts) == [is_foreign([text])[0] for text in texts] == [1, 0, 1, 0]
    assert is_foreign([]) == []
