import tensorflow as tf

from hatekeras.text.names import NamePieces
from hatekeras.text.ngrams import NgramSplitter, NgramTokenizer
from hatekeras.text.words import WordTokenizer


def strings(ragged):
    return [[item.decode() for item in row] for row in ragged.to_list()]


def test_words_are_lowered_and_characters_stay_raw():
    split = NgramSplitter(words=[1, 2], characters=[3], skip=2)
    short, empty, link = strings(split(tf.constant(["Ñu a b c", "", "http://t.co/X"])))
    assert set(short) == {
        *("w:ñu", "w:a", "w:b", "w:c", "w:ñu a", "w:a b", "w:b c"),
        *("s:ñu b", "s:a c", "s:ñu c"),
        *("c:Ñu ", "c:u a", "c: a ", "c:a b", "c: b ", "c:b c"),
    }
    assert empty == []
    assert {"w:<url>", "c:o/X"} < set(link)


def test_a_feature_counts_once_and_an_unknown_one_not_at_all():
    tokenize = NgramTokenizer(["w:a", "w:b"], NgramSplitter([1]))
    assert tokenize(tf.constant(["b a b z", "z", "a"])).to_list() == [[2, 1], [], [1]]


def test_phrases_join_from_the_left_and_never_across_texts():
    words = ["a", "b", "a_a", "a_b", "a_b_a_b", "año_más"]
    tokenize = WordTokenizer(words, phrases=True)
    found = tokenize(tf.constant(["a a a", "b a", "", "b", "a b a b b", "año más"])).to_list()
    assert [[words[index - 2] for index in row] for row in found] == [
        *(["a_a", "a"], ["b", "a"], [], ["b"], ["a_b_a_b", "b"], ["año_más"])
    ]


def test_names_are_found_inside_mentions_alone():
    find = NamePieces(["ana", "peña", "an", "mail"])
    texts = ["hi @JuanaPeña and @ana", "ana, no mention", "me@mail.com @ @a", "", "@" + "a" * 999]
    assert find(tf.constant(texts)).to_list() == [[1, 2, 1], [], [], [], []]
