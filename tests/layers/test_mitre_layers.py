import keras
import numpy as np
import pytest
from keras import ops

from hatekeras.layers import AttentionPooling1D, ConstraintAdapter, DiverseHeads

ONE = np.ones((1, 1), "float32")


def logit(shares):
    return np.log(np.divide(shares, np.subtract(1, shares)))


def test_the_adapter_multiplies_its_answers_out():
    layer = ConstraintAdapter(strict=True)
    layer.build((None, 1))
    # W and I make H = 1 - 0.5 * 0.4, and then T = 0.25 and A = 0.1.
    layer.set_weights([np.zeros((1, 4)), logit([0.5, 0.6, 0.25, 0.1])])
    expected = [0.2, 0.8 * 0.75 * 0.9, 0.8 * 0.75 * 0.1, 0.8 * 0.25 * 0.9, 0.8 * 0.25 * 0.1]
    np.testing.assert_allclose(ops.exp(layer(ONE))[0], expected, atol=1e-6)
    layer.set_weights([np.zeros((1, 4)), np.array([-300, -300, 300, 0])])
    assert np.isfinite(ops.convert_to_numpy(layer(ONE))).all()


@pytest.mark.parametrize("answers", [[[0], [0]], [[0], [1, 1]], [[0], [2]], [[0], [1], [1]]])
def test_answers_that_cannot_be_learnt_are_refused(answers):
    with pytest.raises(ValueError, match="Received"):
        ConstraintAdapter(answers, strict=True)


def test_the_reward_for_differing_is_the_clipped_cross_entropy():
    layer = DiverseHeads(2, heads=2, strength=0.5)
    first, second = np.array([0.5, 0.5]), np.array([0.8, 0.2])
    crossed = -(first @ np.log(second) + second @ np.log(first)) / 2
    assert float(layer.penalty(np.log([[first, second]]))[0]) == pytest.approx(-0.5 * crossed)
    assert float(layer.penalty(np.array([[[0.0, -99.0], [-99.0, 0.0]]]))[0]) == pytest.approx(-1)


def test_with_no_strength_the_loss_is_plain_and_with_some_the_heads_part():
    def trained(strength):
        keras.utils.set_random_seed(0)
        model = keras.Sequential([keras.Input((1,)), DiverseHeads(2, 2, strength)])
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        model.compile(keras.optimizers.SGD(0.5), loss)
        inputs, labels = np.ones((400, 1)), np.tile([[0, 0], [1, 1]], (200, 1))
        last = model.fit(inputs, labels, batch_size=4, shuffle=False, verbose=0, epochs=2)
        return last.history["loss"][-1], np.ptp(np.exp(model.predict(ONE, verbose=0))[0, :, 0])

    assert trained(0) == pytest.approx((np.log(2), 0), abs=1e-4)
    assert trained(1)[1] > 0.3


def test_attention_weighs_steps_by_their_scores():
    layer = AttentionPooling1D()
    layer.build((None, None, 1))
    layer.set_weights([np.log([[3.0]])])
    assert float(layer(np.array([[[0.0], [1.0]]], "float32"))[0, 0]) == pytest.approx(0.75)
