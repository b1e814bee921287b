"""AdamW, with one fused op for each weight, and loss scaling for float16."""

from collections.abc import Callable, Collection, Sequence

import keras
import tensorflow as tf

from hatekeras.pretrained.weights import LORA_WEIGHTS
from hatekeras.recipes.schema import TrainingSettings

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-6
# Weight decay is accumulated across steps, and applied only once it would shrink the weights by
# this fraction, typically every 10 to 50 steps. The other steps save a pass over the weights.
_MIN_DECAY = 1e-5
_INITIAL_SCALE = 2.0**10
_GROWTH_STEPS = 2000.0


def learning_rate_factor(
    step: tf.Tensor, settings: TrainingSettings, total_steps: int
) -> tf.Tensor:
    """Returns the fraction of the peak learning rate to use at `step`, which counts from 0.

    The rate warms up linearly, and then decays linearly or stays constant. It is never 0.
    """
    warmup_steps = int(settings.warmup * total_steps)
    step = tf.cast(step, tf.float32)
    rising = (step + 1) / (warmup_steps + 1)
    falling = (total_steps - step) / (total_steps - warmup_steps)
    return tf.minimum(rising, falling if settings.schedule == "linear" else 1.0)


class AdamW(tf.Module):
    """A faster equivalent of `keras.optimizers.AdamW`, which runs one fused op for each weight.

    Create it in the strategy's scope. Each replica applies the same gradients to its own copy of
    the weights.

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
        self._peak_rates = [_peak_rate(weight, pretrained, settings) for weight in weights]
        self.steps = tf.Variable(0.0, trainable=False)
        self.pending_decay = tf.Variable(0.0, trainable=False)
        self.moment_scales = tf.Variable([0.0, 0.0], trainable=False)
        self.first_moments = [_zeros_like(weight) for weight in weights]
        self.second_moments = [_zeros_like(weight) for weight in weights]

    @property
    def state(self) -> list[tf.Variable]:
        """The optimizer's variables. Checkpoints store them by position, so the order is fixed."""
        moments = self.first_moments + self.second_moments
        return [self.steps, self.pending_decay, self.moment_scales, *moments]

    def apply(self, gradients: Sequence[tf.Tensor], factor: tf.Tensor | float = 1.0) -> None:
        """Takes one step with the gradients times `factor`, which clips and unscales them.

        Multiplying the gradients would cost a pass over all of them, so `factor` is folded into the
        fused op's betas, epsilon and learning rate instead. For that to be exact, Adam's moments
        are stored divided by `moment_scales`, the moving averages of `factor` and of its square.
        """
        step = self.steps.read_value()
        rate_factor = learning_rate_factor(step, self._settings, self._total_steps)
        if self._settings.weight_decay:
            self._decay(rate_factor)
        betas = tf.constant([_BETA_1, _BETA_2])
        decayed_scales = betas * self.moment_scales
        scales = decayed_scales + (1 - betas) * tf.stack([factor, factor**2])
        root = tf.sqrt(scales[1])
        constants = {
            "beta1": decayed_scales[0] / scales[0],
            "beta2": decayed_scales[1] / scales[1],
            "epsilon": _EPSILON / root,
            "beta1_power": _BETA_1 ** (step + 1),
            "beta2_power": _BETA_2 ** (step + 1),
        }
        rate_factor *= scales[0] / root
        for gradient, weight, m, v, peak_rate in zip(
            gradients,
            self._weights,
            self.first_moments,
            self.second_moments,
            self._peak_rates,
            strict=True,
        ):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=m.handle,
                v=v.handle,
                grad=gradient,
                lr=peak_rate * rate_factor,
                **constants,
            )
        # `Variable.assign` would synchronise the replicas. They all compute the same values, so a
        # raw op is used, which writes only this replica's copy.
        tf.raw_ops.AssignVariableOp(resource=self.moment_scales.handle, value=scales)
        tf.raw_ops.AssignVariableOp(resource=self.steps.handle, value=step + 1)

    def _decay(self, rate_factor: tf.Tensor) -> None:
        """Adds this step's weight decay to a running total, which is applied at `_MIN_DECAY`."""
        pending = self.pending_decay + rate_factor
        strength = self._settings.weight_decay

        def apply_decay() -> tf.Tensor:
            for weight, peak_rate in zip(self._weights, self._peak_rates, strict=True):
                # As in BERT's own optimizer, biases and normalisation weights are not decayed.
                if len(weight.shape) > 1:
                    shrunk = weight * (1 - peak_rate * strength * pending)
                    tf.raw_ops.AssignVariableOp(resource=weight.handle, value=shrunk)
            return tf.constant(0.0)

        is_negligible = pending * max(self._peak_rates) * strength < _MIN_DECAY
        still_pending = tf.cond(is_negligible, lambda: pending, apply_decay)
        tf.raw_ops.AssignVariableOp(resource=self.pending_decay.handle, value=still_pending)


def _peak_rate(
    weight: keras.Variable, pretrained: Collection[str], settings: TrainingSettings
) -> float:
    if weight.name in LORA_WEIGHTS:
        return settings.lora_learning_rate
    if weight.path in pretrained and settings.pretrained_learning_rate:
        return settings.pretrained_learning_rate
    return settings.learning_rate


def _zeros_like(weight: keras.Variable) -> tf.Variable:
    return tf.Variable(tf.zeros(weight.shape), trainable=False)


class LossScale:
    """Dynamic loss scaling, which keeps small float16 gradients from underflowing to 0.

    Create it in the strategy's scope.

    Attributes:
        state: The scale, and the number of steps since it last changed.
    """

    def __init__(self) -> None:
        self.state = [tf.Variable(value, trainable=False) for value in (_INITIAL_SCALE, 0.0)]

    @property
    def value(self) -> tf.Tensor:
        return self.state[0].read_value()

    def apply_if_finite(self, norm: tf.Tensor, apply: Callable[[], None]) -> None:
        """Calls `apply` unless the gradients' `norm` overflowed, and then adjusts the scale.

        An overflow halves the scale, and `_GROWTH_STEPS` steps in a row without one double it.
        """
        scale, good_steps = (variable.read_value() for variable in self.state)
        is_finite = tf.math.is_finite(norm)
        tf.cond(is_finite, apply, lambda: None)
        good_steps = tf.where(is_finite, good_steps + 1, 0.0)
        factor = tf.where(is_finite, tf.where(good_steps == _GROWTH_STEPS, 2.0, 1.0), 0.5)
        updated = (scale * factor, good_steps % _GROWTH_STEPS)
        for variable, value in zip(self.state, updated, strict=True):
            tf.raw_ops.AssignVariableOp(resource=variable.handle, value=value)
