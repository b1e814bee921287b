from itertools import pairwise

import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.preprocessor import Preprocessor, cut_windows
from hatekeras.text.tokenizers import WordPieceTokenizer
from hatekeras.text.words import WordSplitter, WordTokenizer

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "cafe", "Café", "##s", "!"]


@given(st.lists(st.integers(0, 300), max_size=4), st.integers(6, 126))
def test_every_token_falls_in_a_window_and_windows_overlap(lengths, size):
    tokens = tf.ragged.range(tf.constant(lengths, tf.int32))
    flat, starts, sizes, text_indices = (
        part.numpy().tolist() for part in cut_windows(tokens, size)[:4]
    )
    for text, length in enumerate(lengths):
        windows = [
            flat[start : start + count]
            for start, count, text_index in zip(starts, sizes, text_indices, strict=True)
            if text_index == text
        ]
        assert {len(window) for window in windows} == {min(size, length)}
        assert set().union(*windows) == set(range(length))
        assert all(size // 4 <= len(set(a) & set(b)) < size for a, b in pairwise(windows))


def test_windows_are_wrapped_and_padded():
    tokenizer = WordPieceTokenizer(VOCABULARY, lowercase=True)
    preprocessor = Preprocessor(Cleaner(CleaningSettings()), tokenizer, max_length=8)
    inputs = preprocessor.network_inputs(
        preprocessor(tf.constant(["CAFÉS!", "", "zzz"])), tf.range(3)
    )
    assert inputs["token_ids"].numpy().tolist() == [
        [2, 4, 6, 7, 3],
        [2, 3, 0, 0, 0],
        [2, 1, 3, 0, 0],
    ]
    assert inputs["padding_mask"].numpy().sum(axis=1).tolist() == [5, 2, 3]


def test_a_cased_tokenizer_keeps_case_and_accents():
    tokenizer = WordPieceTokenizer(VOCABULARY, lowercase=False)
    assert tokenizer(tf.constant(["Cafés cafe"])).to_list() == [[5, 6, 4]]


def test_a_word_of_over_100_bytes_is_read_in_pieces():
    tokenizer = WordPieceTokenizer(["[UNK]", "[CLS]", "[SEP]", "go", "##go"], lowercase=True)
    assert tokenizer(tf.constant(["go" * 60])).to_list() == [[3] + [4] * 59]


def test_the_last_of_a_repeated_token_counts():
    tokenizer = WordPieceTokenizer([*VOCABULARY, "", "cafe"], lowercase=True)
    assert tokenizer(tf.constant(["cafe"])).to_list() == [[9]]


def test_words_keep_their_accents_tags_and_links():
    words = WordSplitter()(tf.constant(["¿Qué año? don't #NoMás @ana😡http://t.co/a b"])).values
    expected = ["¿", "Qué", "año", "?", "don't", "#NoMás", "@ana", "😡", "http://t.co/a", "b"]
    assert [word.decode() for word in words.numpy()] == expected


def test_word_windows_have_no_boundaries_and_one_step_at_least():
    preprocessor = Preprocessor(
        Cleaner(CleaningSettings()), WordTokenizer(["a", "b"]), max_length=8
    )
    assert preprocessor.first_windows(tf.constant(["b zzz a", "a"]))[
        "token_ids"
    ].numpy().tolist() == [
        [3, 1, 2],
        [2, 0, 0],
    ]
    assert preprocessor.first_windows(tf.constant([""]))["padding_mask"].numpy().tolist() == [
        [False]
    ]
