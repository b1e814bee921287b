import json

import h5py
import keras
import numpy as np
import pytest
import tensorflow as tf
from support import tiny_elmo
from support.encoders import pretrained_encoder

from hatekeras import HatekerasError
from hatekeras.encoders.sources import find_encoder

SENTENCES = [["a", "señorita-très-longue", "😡", "a", "!"], [], ["one"]]


def states_of(source, sentences):
    """Returns each layer's states, as (layers, sentences, words, width)."""
    encoder = pretrained_encoder(str(source))
    words = tf.ragged.constant(sentences, tf.string)
    inputs = encoder.tokenizer.pack(words.to_tensor(), tf.sequence_mask(words.row_lengths()))
    return np.array(encoder.pretrained[0](**inputs))


def test_allenais_reference(public_data):
    folder = public_data / "elmo-reference"
    if not folder.is_dir():
        pytest.skip("needs bilm-tf's tests/fixtures/model as elmo-reference/ under $HATEKERAS_DATA")
    # The reference carries its state from each batch to the next, so only the first can match.
    firsts = [
        row[0].split() for row in json.loads((folder / "lm_embeddings_sentences.json").read_text())
    ]
    top = states_of(folder, firsts)[-1]
    for row, words in enumerate(firsts):
        with h5py.File(folder / f"lm_embeddings_{row}.hdf5") as file:
            np.testing.assert_allclose(top[row, : len(words)], np.hstack(file["0"][...]), atol=1e-5)


def test_skip_connections_and_clipping_match_the_oracle(tmp_path):
    weights = tiny_elmo.write(tmp_path)
    states = states_of(tmp_path, SENTENCES)
    for row, words in enumerate(SENTENCES):
        expected = tiny_elmo.reference_states(weights, words)
        np.testing.assert_allclose(states[:, row, : len(words)], expected, atol=1e-5)
    for without in ({"skip": False}, {"clip": 99}, {"cell_clip": 99}):
        other = tiny_elmo.reference_states(weights, SENTENCES[0], **without)
        assert np.abs(states[:, 0] - other).max() > 0.01, f"these weights never need {without}"


def test_the_layer_reloads(tmp_path):
    tiny_elmo.write(tmp_path)
    encoder = pretrained_encoder(str(tmp_path))
    model = keras.Model(encoder.inputs, encoder.encoded.pooled)
    model.save(tmp_path / "model.keras")
    inputs = encoder.tokenizer.pack(tf.constant([["a", "b"]]), tf.constant([[True, True]]))
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(reloaded(inputs), model(inputs))


def test_allenais_files_are_downloaded(mirror, tmp_path):
    tiny_elmo.write(tmp_path)
    for name in ("options.json", "weights.hdf5"):
        content = (tmp_path / f"tiny_{name}").read_bytes()
        mirror.files[f"/encoders/elmo_2x1024_128_2048cnn_1xhighway_{name}"] = content
    assert find_encoder("elmo-small").config.units == tiny_elmo.UNITS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tiny_weights.hdf5", b"\x89HDF\r\n\x1a\n", "cut off"),
        ("tiny_options.json", b'{"lstm": {}}', "not an ELMo's options file"),
        ("other_options.json", b"{}", "has 2 and 1"),
    ],
)
def test_wrong_files_are_explained(tmp_path, name, content, message):
    tiny_elmo.write(tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HatekerasError, match=message):
        pretrained_encoder(str(tmp_path))
