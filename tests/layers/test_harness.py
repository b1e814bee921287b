"""What every public layer must do, on any backend. `tox -e jax` runs this folder on JAX."""

import doctest
import inspect
import os

import keras
import numpy as np
import pytest
from keras import ops

from hatekeras import layers

# Each layer's arguments, and whether it takes a list of tensors.
CASES = [
    (layers.AttentionPooling1D, {}, False),
    (layers.AttentionPooling1D, {"units": 3}, False),
    (layers.ConstraintAdapter, {}, False),
    (layers.ConstraintAdapter, {"answers": [[0], [1]], "strict": True}, False),
    (layers.DiverseHeads, {"classes": 2, "heads": 3}, False),
    (layers.MaskedConv1D, {"filters": 3, "kernel_size": 3, "bias_initializer": "ones"}, False),
    (layers.MaskedGlobalAveragePooling1D, {}, False),
    (layers.MaskedGlobalMaxPooling1D, {}, False),
    (layers.MaxFusion, {}, True),
    (layers.MaxFusion, {"normalize": False}, True),
    (layers.MeanFusion, {"member_weights": [1, 3]}, True),
    (layers.ProductFusion, {}, True),
    (layers.ScalarMix, {}, True),
    (layers.StackingFusion, {"features": "both", "kernel_regularizer": "l2"}, True),
    (layers.StackingFusion, {"link": "linear"}, True),
    (layers.VoteFusion, {}, True),
]
PADDED = np.array([[3, 5, 1, 2], [4, 6, 0, 0], [0, 0, 0, 0]])


@pytest.fixture(params=CASES, ids=lambda case: case[0].__name__)
def case(request):
    keras.utils.set_random_seed(0)
    return request.param


def build(case, dtype="float32"):
    """Returns the layer, and a model that feeds it masked probabilities for each token."""
    kind, arguments, takes_list = case
    ids = keras.Input((None,), dtype="int32")
    embeddings = (keras.layers.Embedding(9, 4, "he_normal", mask_zero=True) for _ in range(2))
    members = [keras.layers.Activation("softmax")(embedding(ids)) for embedding in embeddings]
    layer = kind(**arguments, dtype=dtype)
    return layer, keras.Model(ids, layer(members if takes_list else members[0]))


def run(model, ids):
    return ops.convert_to_numpy(ops.cast(model(ids), "float32"))


def test_the_backend_is_the_one_asked_for_and_every_layer_has_a_case():
    assert keras.backend.backend() == os.environ["KERAS_BACKEND"]
    assert {kind.__name__ for kind, _, _ in CASES} == set(layers.__all__)


@pytest.mark.parametrize("name", layers.__all__)
def test_the_docstring_has_the_shapes_and_an_example_that_runs(name):
    kind = getattr(layers, name)
    assert all(title in kind.__doc__ for title in ("Input shape:", "Output shape:"))
    (example, *_) = doctest.DocTestFinder().find(kind, globs=vars(inspect.getmodule(kind)).copy())
    outcome = doctest.DocTestRunner().run(example)
    assert (outcome.failed, bool(outcome.attempted)) == (0, True)


def test_padding_changes_nothing(case):
    _, model = build(case)
    padded, alone = run(model, PADDED), run(model, PADDED[1:2, :2])
    assert np.isfinite(padded).all()
    assert model.output_shape[-1] == padded.shape[-1]
    if padded.ndim == 3:
        pooled = keras.Model(model.input, layers.MaskedGlobalAveragePooling1D()(model.output))
        np.testing.assert_allclose(run(pooled, PADDED)[1], alone[0].mean(axis=0), atol=1e-6)
    if padded.ndim > 2:
        padded = padded[:, :2]
    np.testing.assert_allclose(padded[1], alone[0], atol=1e-6)


@pytest.mark.parametrize("dtype", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision(case, dtype):
    layer, model = build(case, dtype)
    _, exact = build(case)
    exact.set_weights(model.get_weights())
    assert keras.backend.standardize_dtype(model(PADDED).dtype) == layer.compute_dtype
    assert all(weight.dtype == "float32" for weight in layer.weights)
    np.testing.assert_allclose(run(model, PADDED), run(exact, PADDED), atol=0.02)


def test_it_trains_and_reloads(case, tmp_path):
    layer, model = build(case)
    # Votes have no gradient, so another layer has to learn.
    model = keras.Model(model.input, keras.layers.Dense(1)(model.output))
    before = layer.get_weights()
    if isinstance(layer, layers.VoteFusion):
        for other in model.layers[:-1]:
            other.trainable = False
    model.compile(keras.optimizers.Adam(0.01), "mse")
    model.fit(PADDED, np.ones_like(run(model, PADDED)), epochs=2, verbose=0)
    assert all(np.isfinite(weight).all() for weight in model.get_weights())
    assert all((old != new).any() for old, new in zip(before, layer.get_weights(), strict=True))

    model.save(tmp_path / "model.keras")
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(run(reloaded, PADDED), run(model, PADDED))
    assert reloaded.get_layer(layer.name).get_config() == layer.get_config()


def test_a_stride_that_would_shift_the_mask_is_refused():
    with pytest.raises(ValueError, match=r"strides=\(2,\)"):
        layers.MaskedConv1D(1, 2, strides=2)
