"""A pretrained BERT and its tokenizer, for use outside a recipe."""

from collections.abc import Iterable
from typing import Any

import keras
import tensorflow as tf

from hatekeras.encoders.sources import find_encoder
from hatekeras.encoders.transformer.pretrained import PretrainedTransformer, tokenizer_of
from hatekeras.errors import HatekerasError
from hatekeras.limits import to_bytes
from hatekeras.pretrained.families.registry import FAMILIES
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.preprocessor import Preprocessor


class BertTokenizer:
    """Turns texts into the two arrays that `BertEncoder` takes."""

    def __init__(self, encoder: PretrainedTransformer, max_length: int) -> None:
        pieces = tokenizer_of(encoder.config, encoder.subwords or encoder.vocabulary)
        self._preprocessor = Preprocessor(Cleaner(CleaningSettings()), pieces, max_length)

    def __call__(self, texts: Iterable[str] | tf.Tensor) -> dict[str, Any]:
        """Returns `token_ids` and `padding_mask`, each `(texts, longest)`.

        A list gives NumPy arrays. A string tensor, as in `tf.data`, gives tensors, and a scalar
        tensor gives them without the batch axis.
        """
        if tf.is_tensor(texts):
            return self._of_tensor(texts)
        if isinstance(texts, str):
            raise TypeError("Expected a list of texts, got one. Call tokenize([text]).")
        texts = list(texts)
        if others := [text for text in texts if not isinstance(text, str | bytes)]:
            raise TypeError(f"Expected each text to be a string. Received: {others[0]!r}")
        inputs = self._preprocessor.first_windows(
            tf.constant(list(map(to_bytes, texts)), tf.string)
        )
        return {name: value.numpy() for name, value in inputs.items()}

    def _of_tensor(self, texts: tf.Tensor) -> dict[str, tf.Tensor]:
        inputs = self._preprocessor.first_windows(tf.reshape(texts, [-1]))
        is_scalar = texts.shape.rank == 0
        return {name: value[0] if is_scalar else value for name, value in inputs.items()}


def load_bert(
    source: str, *, max_length: int = 128, dropout: float = 0.1
) -> tuple[BertTokenizer, keras.Layer]:
    """Returns a pretrained BERT's tokenizer, and its layer, which is named `bert`.

    Args:
        source: An alias such as `minilm`, `hf://owner/name`, or a folder.
        max_length: The most tokens per text, including [CLS] and [SEP]. The rest are cut off.
        dropout: The dropout rate inside the layer.

    Raises:
        HatekerasError: If `source` is unavailable, or is not a pretrained BERT.
    """
    encoder = find_encoder(source)
    if not isinstance(encoder, PretrainedTransformer):
        raise HatekerasError(
            f"{source} is not a pretrained transformer. Give one such as 'minilm'."
        )
    if not 8 <= max_length <= (most := encoder.config.max_position_embeddings):
        raise ValueError(f"max_length must be from 8 to {most}. Received: {max_length}")
    layer = FAMILIES[encoder.config.model_type].keras_encoder(encoder.config, dropout)
    layer.build((None, None))
    encoder.load_weights(layer.weights)
    return BertTokenizer(encoder, max_length), layer
