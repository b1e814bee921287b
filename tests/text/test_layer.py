import keras
import numpy as np
import pytest
import tensorflow as tf

from hatekeras.text import TextCleaner

RAW = ["@ana Tom &amp; Jerry #SoGood https://t.co/x", "v3rm1n #goaway", ""]
CLEAN = [b"tom & jerry so good", b"vermin go away", b""]


@pytest.fixture
def layer():
    return TextCleaner([*TextCleaner().steps, "undo_disguises"], ["go", "away", "vermin", "good"])


def test_it_keeps_any_shape_in_eager_code_and_in_tf_data(layer):
    assert layer(RAW).numpy().tolist() == CLEAN
    assert layer(np.array(RAW)[:, None]).numpy().tolist() == [[text] for text in CLEAN]
    rows = tf.data.Dataset.from_tensor_slices(RAW)
    assert list(rows.map(layer).as_numpy_iterator()) == CLEAN
    assert next(rows.batch(3).map(layer).as_numpy_iterator()).tolist() == CLEAN


def test_a_model_that_holds_it_trains_saves_and_exports(layer, tmp_path):
    words = keras.layers.TextVectorization(output_mode="count", vocabulary=["vermin", "tom"])
    text = keras.Input((), dtype="string")
    model = keras.Model(text, keras.layers.Dense(1)(words(layer(text))))
    model.compile("sgd", "mse")
    model.fit(tf.constant(RAW), np.arange(3.0), verbose=0)
    expected = model.predict(tf.constant(RAW), verbose=0)
    assert len(np.unique(expected)) == 3

    model.save(tmp_path / "model.keras")
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(reloaded.predict(tf.constant(RAW), verbose=0), expected)
    model.export(tmp_path / "export", verbose=False)
    served = tf.saved_model.load(tmp_path / "export")
    np.testing.assert_allclose(served.serve(tf.constant(RAW)), expected, atol=1e-6)


@pytest.mark.parametrize("steps", ["lowercase", ["lower"], ["mend_spelling"]])
def test_bad_arguments(steps):
    with pytest.raises(ValueError, match=r"`steps` must list|need a `vocabulary`"):
        TextCleaner(steps)
