"""AdamW, with one fused op for each weight."""

from collections.abc import Collection, Sequence

import keras
import tensorflow as tf

from hatekeras.recipes.schema import TrainingSettings

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-6


def rate_share(step: tf.Tensor, settings: TrainingSettings, total_steps: int) -> tf.Tensor:
    """Returns the share of the peak learning rate at `step`, counted from 0. It is never 0."""
    warmup_steps = int(settings.warmup * total_steps)
    step = tf.cast(step, tf.float32)
    rising = (step + 1) / (warmup_steps + 1)
    falling = (total_steps - step) / (total_steps - warmup_steps)
    return tf.minimum(rising, falling if settings.schedule == "linear" else 1.0)


class AdamW(tf.Module):
    """Gives the results of `keras.optimizers.AdamW`, which makes several passes over each weight.

    Make it in the strategy's scope. Each replica then applies the same gradients to its own copy.

    Args:
        weights: What to train.
        pretrained: The paths of those that get `pretrained_learning_rate`.
    """

    def __init__(
        self,
        weights: Sequence[keras.Variable],
        pretrained: Collection[str],
        settings: TrainingSettings,
        total_steps: int,
    ) -> None:
        super().__init__()
        self._settings, self._total_steps = settings, total_steps
        self._weights = [weight.value for weight in weights]
        gentle = settings.pretrained_learning_rate or settings.learning_rate
        self._rates = [gentle if w.path in pretrained else settings.learning_rate for w in weights]
        self.steps = tf.Variable(0.0, trainable=False)
        self.means, self.squares = (
            [tf.Variable(tf.zeros(weight.shape), trainable=False) for weight in weights]
            for _ in range(2)
        )

    def apply(self, gradients: Sequence[tf.Tensor]) -> None:
        step = self.steps.read_value()
        share = rate_share(step, self._settings, self._total_steps)
        powers = {"beta1_power": _BETA_1 ** (step + 1), "beta2_power": _BETA_2 ** (step + 1)}
        for gradient, weight, mean, square, peak in zip(
            gradients, self._weights, self.means, self.squares, self._rates, strict=True
        ):
            # As in BERT's own optimizer, biases and normalisation do not decay.
            if self._settings.weight_decay and len(weight.shape) > 1:
                decay = peak * share * self._settings.weight_decay
                tf.raw_ops.ResourceApplyGradientDescent(
                    var=weight.handle, alpha=decay, delta=weight
                )
            tf.raw_ops.ResourceApplyAdam(
                **{"var": weight.handle, "m": mean.handle, "v": square.handle, "grad": gradient},
                **{"lr": peak * share, "beta1": _BETA_1, "beta2": _BETA_2, "epsilon": _EPSILON},
                **powers,
            )
        tf.raw_ops.AssignVariableOp(resource=self.steps.handle, value=step + 1)
