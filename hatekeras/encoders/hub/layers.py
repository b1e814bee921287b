"""Keras 3 layers around TF Hub modules.

`hub.KerasLayer` belongs to Keras 2. Inside a Keras 3 model, its weights would silently stay
untrained.
"""

from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers a preprocessor's ops)

from hatekeras.scoring.allowed_ops import check_ops
from hatekeras.text.tokenizers import Tokenizer


def load_module(folder: Path) -> Any:
    check_ops(folder)
    # A TensorFlow 1 module contains several graphs. The one with no tags is for inference.
    is_version_1 = (folder / "tfhub_module.pb").exists()
    return tf.saved_model.load(str(folder), tags=[] if is_version_1 else None)


def _call_once(call: Callable[[], Any]) -> Any:
    """Runs `call` inside `strategy.run`, and returns the first replica's result.

    A module that was loaded in a distribution strategy's scope cannot be called outside `run`.
    """
    strategy = tf.distribute.get_strategy()
    return strategy.experimental_local_results(strategy.run(call))[0]


class HubBert(keras.layers.Layer):
    """Maps token ids and their mask to a BERT module's sequence and pooled outputs.

    Args:
        module: The loaded module. Its trainable variables become this layer's, with no copy.
        full_length: The length to pad to, if the module accepts only one fixed length.
    """

    def __init__(self, module: Any, full_length: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # A closure hides the module from Keras's attribute tracking.
        self._run = lambda *arguments, **keywords: module(*arguments, **keywords)
        self._takes_training, self._fixed_length = self._probe(full_length)
        with keras.name_scope(self.name, caller=self):
            self.module_weights = [
                keras.Variable(variable, variable.shape, variable.dtype, name=f"weight_{index}")
                for index, variable in enumerate(getattr(module, "trainable_variables", ()))
            ]
        self.built = True

    def _probe(self, full_length: int) -> tuple[bool, int | None]:
        """Finds by trial whether the module takes `training`, and any fixed input length."""
        for takes_training, length in (
            (True, 2),
            (False, 2),
            (True, full_length),
            (False, full_length),
        ):
            if (outputs := self._try(length, takes_training)) is None:
                continue
            self.width = outputs["sequence_output"].shape[-1]
            self.pooled_width = outputs["pooled_output"].shape[-1]
            return takes_training, None if length == 2 else length
        raise ValueError("it cannot be called with input_word_ids, input_mask and input_type_ids")

    def _try(self, length: int, takes_training: bool) -> Any:
        ids = tf.ones([1, length], tf.int32)
        keywords = {"training": False} if takes_training else {}
        try:
            return _call_once(lambda: self._run(_inputs(ids, ids), **keywords))
        except (TypeError, ValueError, tf.errors.InvalidArgumentError):
            return None

    def max_tokens(self, most: int) -> int:
        """Returns the longest input length that the module accepts, up to `most`."""
        if self._fixed_length:
            return min(self._fixed_length, most)

        def fails(length: int) -> bool:
            return self._try(length, self._takes_training) is None

        # Double the length and then bisect, since a try far past the limit could exhaust the
        # memory.
        works = 2
        while works < most and not fails(longer := min(2 * works, most)):
            works = longer
        return works + bisect_left(range(works + 1, min(2 * works, most)), True, key=fails)

    def call(self, token_ids: Any, padding_mask: Any, training: bool | None = None) -> Any:
        ids, mask, length = token_ids, tf.cast(padding_mask, tf.int32), tf.shape(token_ids)[1]
        if self._fixed_length:
            ids, mask = (tf.pad(x, [[0, 0], [0, self._fixed_length - length]]) for x in (ids, mask))
        keywords = {"training": bool(training)} if self._takes_training else {}
        outputs = self._run(_inputs(ids, mask), **keywords)
        sequence = tf.ensure_shape(outputs["sequence_output"][:, :length], [None, None, self.width])
        return sequence, tf.ensure_shape(outputs["pooled_output"], [None, self.pooled_width])

    def compute_output_spec(self, token_ids: Any, *_: Any, **__: Any) -> Any:
        return (
            keras.KerasTensor((*token_ids.shape, self.width)),
            keras.KerasTensor((token_ids.shape[0], self.pooled_width)),
        )


def _inputs(ids: Any, mask: Any) -> dict[str, Any]:
    return {"input_word_ids": ids, "input_mask": mask, "input_type_ids": tf.zeros_like(ids)}


class HubElmo(keras.layers.Layer):
    """Maps words and their mask to the states of `elmo/3`'s three layers. It stays frozen."""

    def __init__(self, module: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        signature = module.signatures["tokens"]
        self._run = lambda **inputs: signature(**inputs)
        probed = _call_once(
            lambda: self._run(tokens=tf.constant([["a"]]), sequence_len=tf.constant([1]))
        )
        self.width = probed["lstm_outputs1"].shape[-1]
        self.built = True

    def call(self, words: Any, padding_mask: Any) -> list[Any]:
        lengths = tf.math.count_nonzero(padding_mask, axis=1, dtype=tf.int32)
        outputs = self._run(tokens=words, sequence_len=tf.maximum(lengths, 1))
        own = tf.concat([outputs["word_emb"]] * 2, axis=-1)
        return [
            tf.ensure_shape(tf.stop_gradient(states), [None, None, self.width])
            for states in (own, outputs["lstm_outputs1"], outputs["lstm_outputs2"])
        ]

    def compute_output_spec(self, words: Any, *_: Any, **__: Any) -> list[keras.KerasTensor]:
        return [keras.KerasTensor((*words.shape, self.width)) for _ in range(3)]


# This is more than words usually need, so that a chunk fits in the preprocessor's fixed length.
_TOKENS_PER_WORD = 8


class HubTokenizer(Tokenizer):
    """Tokenizes whole texts with a TF Hub preprocessor, which would otherwise truncate them.

    Attributes:
        length: The preprocessor's fixed sequence length.
    """

    def __init__(self, preprocessor: Any) -> None:
        super().__init__()
        self._preprocessor = preprocessor
        empty = preprocessor(tf.constant([""]))["input_word_ids"][0].numpy().tolist()
        self.boundaries = (empty[0], empty[1])
        self.length = len(empty)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        if hasattr(self._preprocessor, "tokenize"):
            return tf.cast(self._preprocessor.tokenize(texts).merge_dims(1, -1), tf.int32)
        words = max(self.length // _TOKENS_PER_WORD, 1)
        chunks = tf.strings.split(
            tf.strings.regex_replace(texts, rf"(?:\S+ ){{{words}}}", "\\0\n"), "\n"
        )
        packed = self._preprocessor(chunks.values)
        lengths = tf.reduce_sum(packed["input_mask"], axis=1) - len(self.boundaries)
        ids = tf.RaggedTensor.from_tensor(
            packed["input_word_ids"][:, 1:], tf.cast(lengths, tf.int64)
        )
        return tf.cast(chunks.with_values(ids).merge_dims(1, 2), tf.int32)
