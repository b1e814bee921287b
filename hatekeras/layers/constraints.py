"""An output layer whose structure follows the annotation rules of the HatEval dataset."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

# Each of HatEval's five classes is a combination of (hateful, aimed at one person, aggressive).
_HATEVAL = ((0, 0, 0), (1, 0, 0), (1, 0, 1), (1, 1, 0), (1, 1, 1))


@keras.saving.register_keras_serializable(package="hatekeras")
class ConstraintAdapter(keras.layers.Layer):
    """MITRE's annotation constraint adapter (SemEval-2019, task 5), as its paper describes it.

    A text is hateful (`H`) if it attacks either of two latent groups, `H = 1 - (1 - W) (1 - I)`.
    The further questions, such as targeted (`T`) and aggressive (`A`), apply only to hateful texts.
    `W`, `I` and the answer to each further question are sigmoids of the input:

    `output = log_softmax(log(p(H) * p(T | H) * p(A | H)) + x R + b)`

    The residual `x R + b` starts at 0, and lets training depart from these constraints.

    Args:
        answers: For each class, a 0 or 1 for "hateful" and for each further question. The default
            is HatEval's five classes: hateful, aimed at one person, aggressive.
        strict: Whether to leave out the residual. The rows of `answers` must then all differ.

    Input shape:
        `(batch, ..., features)`

    Output shape:
        `(batch, ..., classes)` log probabilities, which a loss can take as logits.

    Examples:
        >>> logs = ConstraintAdapter(strict=True)(keras.ops.zeros((1, 8)))
        >>> [round(float(share), 4) for share in keras.ops.exp(logs)[0]]
        [0.25, 0.1875, 0.1875, 0.1875, 0.1875]
    """

    def __init__(
        self, answers: Sequence[Sequence[int]] = _HATEVAL, strict: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        rows = [tuple(row) for row in answers]
        if len({len(row) for row in rows}) != 1 or {bit for row in rows for bit in row} != {0, 1}:
            raise ValueError(
                "answers must be rows of 0 and 1 of one length, such as [[0], [1]]. "
                f"Received: answers={answers}"
            )
        if strict and len(set(rows)) < len(rows):
            raise ValueError(f"With strict=True, no two rows may be equal. Received: {answers}")
        self.answers, self.strict = [list(row) for row in rows], strict
        self.supports_masking = True
        dtype = self.dtype_policy
        self.latents = keras.layers.Dense(1 + len(rows[0]), dtype=dtype, name="latents")
        self.residual = (
            None
            if strict
            else keras.layers.Dense(
                len(rows), kernel_initializer="zeros", dtype=dtype, name="residual"
            )
        )

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        self.latents.build(input_shape)
        if self.residual is not None:
            self.residual.build(input_shape)

    def call(self, inputs: Any) -> Any:
        logits = ops.cast(self.latents(inputs), "float32")
        yes, no = ops.log_sigmoid(logits), ops.log_sigmoid(-logits)
        harmless = no[..., 0] + no[..., 1]
        # In log space, this is p(W) + (1 - p(W)) p(I), the probability that either is attacked.
        hateful = ops.logsumexp(ops.stack([yes[..., 0], no[..., 0] + yes[..., 1]], -1), axis=-1)
        joints = [
            sum(((yes if bit else no)[..., at] for at, bit in enumerate(others, start=2)), hateful)
            if is_hateful
            else harmless
            for is_hateful, *others in self.answers
        ]
        logs = ops.stack(joints, axis=-1)
        if self.residual is not None:
            logs += ops.cast(self.residual(inputs), "float32")
        return ops.cast(ops.log_softmax(logs), self.compute_dtype)

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*input_shape[:-1], len(self.answers))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "answers": self.answers, "strict": self.strict}
