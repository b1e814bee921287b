import keras
import numpy as np
import pytest
import safetensors.numpy
import tensorflow as tf
from support import tiny_bert
from support.encoders import pretrained_network

from hatekeras import HatekerasError
from hatekeras.encoders import BertEncoder
from hatekeras.pretrained.families.keras_ops import dropout

SEQUENCES = [[2, 50, 60, 70, 80, 3], [2, 3], [2, 200, 3]]
IDS = keras.utils.pad_sequences(SEQUENCES, padding="post", value=99)
INPUTS = {"token_ids": IDS, "padding_mask": IDS != 99}


@pytest.mark.parametrize("form", ["safetensors", "old names", "google"])
def test_each_format_gives_the_oracles_states(tmp_path, form):
    if form == "google":
        weights = tiny_bert.write_google(tmp_path)
    else:
        weights = tiny_bert.write_hugging_face(tmp_path, old_names=form == "old names")
    network, _ = pretrained_network(str(tmp_path))
    states, pooled = (output.numpy() for output in network(INPUTS))
    for row, ids in enumerate(SEQUENCES):
        expected = tiny_bert.reference_states(weights, ids, tanh_gelu=form == "google")
        # Tight enough to tell the two GELUs apart.
        np.testing.assert_allclose(states[row, : len(ids)], expected[0], atol=1e-5)
        np.testing.assert_allclose(pooled[row], expected[1], atol=1e-5)
        assert not states[row, len(ids) :].any()


@pytest.fixture
def layer():
    keras.utils.set_random_seed(0)
    made = BertEncoder(300, 8, 2, 2, 16, dropout=0.0)
    made.build((None, None))
    rng = np.random.default_rng(0)
    made.set_weights([weight + rng.normal(0, 0.3, weight.shape) for weight in made.get_weights()])
    return made


@pytest.mark.parametrize("copies", [1, 30])
def test_the_first_token_alone_has_the_state_that_it_has_among_all(layer, copies):
    inputs = [np.tile(values, (copies, 1)) for values in INPUTS.values()]
    np.testing.assert_allclose(layer(*inputs, first_only=True), layer(*inputs)[:, 0], atol=1e-5)


@pytest.mark.parametrize("first_only", [False, True])
def test_our_gradients_are_those_that_tensorflow_derives(layer, first_only):
    def gradients(training):
        with tf.GradientTape() as tape:
            states = layer(*INPUTS.values(), first_only=first_only, training=training)
            loss = tf.reduce_sum(tf.sin(states))
        return map(tf.convert_to_tensor, tape.gradient(loss, layer.trainable_weights))

    for ours, derived in zip(gradients(True), gradients(False), strict=True):
        np.testing.assert_allclose(ours, derived, atol=1e-4)


def test_dropout_drops_its_rate_and_keeps_the_mean():
    layer = keras.layers.Dropout(0.1, seed=0)
    first, second = (dropout(layer, tf.ones((999, 201)), True).numpy() for _ in range(2))
    assert ((first == 0).mean(), first.mean()) == pytest.approx((0.1, 1), abs=0.003)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.01, abs=0.002)


def test_a_missing_pooler_is_reported_and_a_missing_block_refused(tmp_path, caplog):
    tiny_bert.write_hugging_face(tmp_path, without="pooler")
    pretrained_network(str(tmp_path))
    assert "no pretrained pooler" in caplog.text

    tiny_bert.write_hugging_face(tmp_path, without="layer.1.")
    with pytest.raises(HatekerasError, match="lacks encoder/layer_1/"):
        pretrained_network(str(tmp_path))


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (tiny_bert.write_hugging_face, "model.safetensors"),
        (tiny_bert.write_google, "bert_model.ckpt.data-00000-of-00001"),
        (tiny_bert.write_google, "bert_model.ckpt.index"),
    ],
)
def test_cut_off_weights_are_explained(tmp_path, write, name):
    write(tmp_path)
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(HatekerasError, match="cut off"):
        pretrained_network(str(tmp_path))


@pytest.mark.parametrize("dtype", ["float32", "mixed_bfloat16"])
def test_the_layer_trains_with_fit_and_reloads(tmp_path, dtype):
    keras.utils.set_random_seed(0)
    inputs = {name: keras.Input((None,), dtype=v.dtype, name=name) for name, v in INPUTS.items()}
    states = BertEncoder(300, 8, 1, 2, 16, dtype=dtype)(*inputs.values())
    model = keras.Model(inputs, keras.layers.Dense(1)(states[:, 1]))
    model.compile(keras.optimizers.Adam(0.01), "mse")
    losses = model.fit(INPUTS, np.arange(3.0), epochs=30, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 2
    model.save(tmp_path / "model.keras")
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(reloaded(INPUTS), model(INPUTS))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_files_load(tmp_path, dtype):
    weights = tiny_bert.write_hugging_face(tmp_path)
    expected = pretrained_network(str(tmp_path))[0](INPUTS)[1]
    halved = {name: value.astype(dtype) for name, value in weights.items()}
    safetensors.numpy.save_file(halved, tmp_path / "model.safetensors")
    np.testing.assert_allclose(pretrained_network(str(tmp_path))[0](INPUTS)[1], expected, atol=0.05)
