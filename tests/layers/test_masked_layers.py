import doctest

import keras
import numpy as np
import pytest

from hatekeras.layers import MaskedConv1D, MaskedGlobalMaxPooling1D, convolution, pooling


@pytest.mark.parametrize("module", [convolution, pooling])
def test_the_examples_in_the_docstrings(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("dtype", ["float32", "mixed_float16"])
def test_a_model_ignores_padding_trains_and_reloads(tmp_path, dtype):
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            keras.layers.Embedding(9, 4, mask_zero=True),
            MaskedConv1D(5, 3, bias_initializer="ones", dtype=dtype),
            MaskedConv1D(3, 2, dtype=dtype),
            MaskedGlobalMaxPooling1D(dtype=dtype),
        ]
    )
    model.compile("sgd", "mse")
    padded = np.array([[3, 0, 0, 0], [0, 0, 0, 0]])
    model.fit(padded, np.ones((2, 3)), verbose=0)
    model.save(tmp_path / "model.keras")
    outputs = keras.saving.load_model(tmp_path / "model.keras")(padded).numpy()
    assert np.isfinite(outputs).all()
    np.testing.assert_allclose(outputs[0], model(np.array([[3]]))[0], atol=1e-3)
    assert outputs[1].tolist() == [0, 0, 0]


def test_a_stride_that_would_shift_the_mask_is_refused():
    with pytest.raises(ValueError, match=r"strides=\(2,\)"):
        MaskedConv1D(1, 2, strides=2)
