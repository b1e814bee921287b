"""AdamW, with one fused op for each weight, and loss scaling for float16."""

from collections.abc import Callable, Collection, Sequence

import keras
import tensorflow as tf

from hatekeras.pretrained.weights import LORA_WEIGHTS
from hatekeras.recipes.schema import TrainingSettings

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-6
# Weight decay is deferred until it reaches this fraction, typically after 10 to 50 steps.
_LEAST_DECAY = 1e-5
_FIRST_SCALE, _STEPS_TO_GROW = 2.0**10, 2000.0


def learning_rate_factor(
    step: tf.Tensor, settings: TrainingSettings, total_steps: int
) -> tf.Tensor:
    """Returns the share of the peak learning rate at `step`, counted from 0. It is never 0."""
    warmup_steps = int(settings.warmup * total_steps)
    step = tf.cast(step, tf.float32)
    rising = (step + 1) / (warmup_steps + 1)
    falling = (total_steps - step) / (total_steps - warmup_steps)
    return tf.minimum(rising, falling if settings.schedule == "linear" else 1.0)


class AdamW(tf.Module):
    """Matches `keras.optimizers.AdamW`, without its several passes over each weight.

    Make it in the strategy's scope. Each replica then applies the same gradients to its own copy.

    Args:
        weights: The variables to train.
        pretrained: The paths of the weights that use `pretrained_learning_rate`.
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
        for index, weight in enumerate(weights):
            if weight.name in LORA_WEIGHTS:
                self._rates[index] = settings.lora_learning_rate
        self.steps = tf.Variable(0.0, trainable=False)
        self.undecayed = tf.Variable(0.0, trainable=False)
        self.units = tf.Variable([0.0, 0.0], trainable=False)
        self.means, self.squares = (
            [tf.Variable(tf.zeros(weight.shape), trainable=False) for weight in weights]
            for _ in range(2)
        )

    @property
    def state(self) -> list[tf.Variable]:
        return [self.steps, self.undecayed, self.units, *self.means, *self.squares]

    def apply(self, gradients: Sequence[tf.Tensor], factor: tf.Tensor | float = 1.0) -> None:
        """Applies the gradients scaled by `factor`, without an extra pass to multiply them.

        The moments are stored divided by `units`, the running means of `factor` and its square,
        so the scaling only changes the fused op's betas, epsilon and learning rate.
        """
        step = self.steps.read_value()
        share = learning_rate_factor(step, self._settings, self._total_steps)
        if self._settings.weight_decay:
            self._decay(share)
        betas = tf.constant([_BETA_1, _BETA_2])
        kept = betas * self.units
        units = kept + (1 - betas) * tf.stack([factor, factor**2])
        root = tf.sqrt(units[1])
        constants = {
            "beta1": kept[0] / units[0],
            "beta2": kept[1] / units[1],
            "epsilon": _EPSILON / root,
            "beta1_power": _BETA_1 ** (step + 1),
            "beta2_power": _BETA_2 ** (step + 1),
        }
        share *= units[0] / root
        for gradient, weight, mean, square, peak in zip(
            gradients, self._weights, self.means, self.squares, self._rates, strict=True
        ):
            handles = {"var": weight.handle, "m": mean.handle, "v": square.handle}
            tf.raw_ops.ResourceApplyAdam(grad=gradient, lr=peak * share, **handles, **constants)
        tf.raw_ops.AssignVariableOp(resource=self.units.handle, value=units)
        tf.raw_ops.AssignVariableOp(resource=self.steps.handle, value=step + 1)

    def _decay(self, share: tf.Tensor) -> None:
        """Accumulates weight decay, and applies it once it is worth a pass over the weights."""
        owed, strength = self.undecayed + share, self._settings.weight_decay

        def pay() -> tf.Tensor:
            for weight, peak in zip(self._weights, self._rates, strict=True):
                # As in BERT's own optimizer, biases and normalisation do not decay.
                if len(weight.shape) > 1:
                    shrunk = weight * (1 - peak * strength * owed)
                    tf.raw_ops.AssignVariableOp(resource=weight.handle, value=shrunk)
            return tf.constant(0.0)

        left = tf.cond(owed * max(self._rates) * strength < _LEAST_DECAY, lambda: owed, pay)
        tf.raw_ops.AssignVariableOp(resource=self.undecayed.handle, value=left)


class LossScale:
    """Keeps small float16 gradients from rounding to 0. Make it in the strategy's scope."""

    def __init__(self) -> None:
        self.state = [tf.Variable(value, trainable=False) for value in (_FIRST_SCALE, 0.0)]

    @property
    def value(self) -> tf.Tensor:
        return self.state[0].read_value()

    def apply_if_finite(self, norm: tf.Tensor, apply: Callable[[], None]) -> None:
        """On overflow, skips the step and halves the scale. Many finite steps double it."""
        scale, good_steps = (variable.read_value() for variable in self.state)
        is_finite = tf.math.is_finite(norm)
        tf.cond(is_finite, apply, lambda: None)
        good_steps = tf.where(is_finite, good_steps + 1, 0.0)
        factor = tf.where(is_finite, tf.where(good_steps == _STEPS_TO_GROW, 2.0, 1.0), 0.5)
        updated = (scale * factor, good_steps % _STEPS_TO_GROW)
        for variable, value in zip(self.state, updated, strict=True):
            tf.raw_ops.AssignVariableOp(resource=variable.handle, value=value)
