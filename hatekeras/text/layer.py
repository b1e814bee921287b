"""The cleaning steps as a Keras layer."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from hatekeras.cleaning.emoji_naming import emoji_names
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.cleaning import Cleaner

_DEFAULT_STEPS = ("unescape_html", "drop_urls", "drop_mentions", "split_hashtags", "lowercase")


@keras.saving.register_keras_serializable(package="hatekeras")
class TextCleaner(keras.layers.Layer):
    """Cleans raw strings with the steps that the recipes use.

    It needs the TensorFlow backend, and works in a model or in `tf.data`. With any `steps`,
    invalid UTF-8 and control characters become spaces, and a text is cut off at 100 kB.

    Args:
        steps: The names of the steps, from docs/recipes.md. They always run in that page's order.
        vocabulary: Lower-case words, commonest first. `split_hashtags` needs them to split a tag
            that has no capitals, and `undo_disguises` and `mend_spelling` to recognise words.

    Input shape:
        Strings of any shape.

    Output shape:
        The same as the input's.

    Examples:
        >>> TextCleaner()(["@ana Tom &amp; Jerry #SoGood https://t.co/x"]).numpy()
        array([b'tom & jerry so good'], dtype=object)
    """

    def __init__(
        self, steps: Sequence[str] = _DEFAULT_STEPS, vocabulary: Sequence[str] = (), **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        known = CleaningSettings.model_fields
        if isinstance(steps, str) or not set(steps) <= set(known):
            raise ValueError(f"`steps` must list some of {list(known)}. Received: steps={steps!r}")
        if not vocabulary and {"undo_disguises", "mend_spelling"} & set(steps):
            raise ValueError("`undo_disguises` and `mend_spelling` need a `vocabulary` of words.")
        self.steps, self.vocabulary = tuple(steps), tuple(dict.fromkeys(vocabulary))
        settings = CleaningSettings(**dict.fromkeys(steps, True))
        with tf.init_scope():
            self._cleaner = Cleaner(settings, self.vocabulary, emoji_names())
        self._convert_input_args, self._allow_non_tensor_positional_args = False, True
        self.supports_jit, self.built = False, True

    def call(self, inputs: Any) -> tf.Tensor:
        texts = tf.convert_to_tensor(inputs, tf.string)
        cleaned = tf.reshape(self._cleaner(tf.reshape(texts, [-1])), tf.shape(texts))
        return tf.ensure_shape(cleaned, texts.shape)

    def compute_output_spec(self, inputs: keras.KerasTensor) -> keras.KerasTensor:
        return keras.KerasTensor(inputs.shape, "string")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "steps": self.steps, "vocabulary": self.vocabulary}
