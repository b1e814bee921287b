import gzip

import numpy as np
import pytest
import tensorflow as tf
from support import tiny_parts
from support.encoders import pretrained_network

from hatekeras import HatekerasError
from hatekeras.encoders.sources import find_encoder

GLOVE = "año 1 2\n. . . 3 4e0\naño 9 9\n"


@pytest.mark.parametrize(
    "content",
    [
        GLOVE.encode(),
        f"3 2\n{GLOVE}".replace("\n", " \n").encode(),
        gzip.compress(GLOVE.encode()),
        GLOVE.replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n",
        GLOVE.replace(" ", "\t").encode(),
    ],
    ids=["glove", "fasttext", "gzip", "windows", "tabs"],
)
def test_each_form_of_vectors_reads_the_same(tmp_path, content):
    (tmp_path / "some.vec").write_bytes(content)
    found = find_encoder(str(tmp_path / "some.vec"))
    assert (found.vocabulary, found.vectors.tolist()) == (("año", ".\xa0.\xa0."), [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no vectors"),
        (b"9 2\na 1 2\n", "end of input"),
        (b"a 1 2\nb 1\n", "could not convert"),
        (b"a 1 2\nb\n", "too few"),
        (b"a 1 nan\n", "not finite"),
        (b"1 2\na " + np.ones(2, "f").tobytes(), "could not convert"),
    ],
)
def test_bad_vectors_are_explained(tmp_path, content, cause):
    (tmp_path / "some.vec").write_bytes(content)
    with pytest.raises(HatekerasError, match=f"{cause}.*text file"):
        find_encoder(str(tmp_path / "some.vec"))


def test_word2vecs_binary_form(tmp_path):
    (tmp_path / "some.bin").write_bytes(b"1 2\na " + np.ones(2, "f").tobytes())
    found = find_encoder(str(tmp_path / "some.bin"))
    assert (found.vocabulary, found.vectors.tolist()) == (("a",), [[1, 1]])


def test_deepmoji_in_keras_2s_format_matches_the_oracle(tmp_path):
    ids, weights = tiny_parts.write_deepmoji(tmp_path / "moji")
    network, tokenize = pretrained_network(str(tmp_path / "moji"))
    tokens = tokenize(tf.constant(["The @ana 42 http://t.co/x qqq", "you"]))
    assert tokens.to_list() == [[ids["the"], 2, 4, 3, 1], [ids["you"]]]
    padded = tokens.to_tensor()
    _, pooled = network({"token_ids": padded, "padding_mask": padded > 0})
    expected = [tiny_parts.deepmoji_vector(weights, row) for row in tokens.to_list()]
    np.testing.assert_allclose(pooled, expected, atol=1e-5)

    (tmp_path / "moji/vocabulary.json").write_text('{"a": 0}')
    with pytest.raises(HatekerasError, match="not DeepMoji's files"):
        find_encoder(str(tmp_path / "moji"))
