"""Pretrained encoders for your own Keras models. They need the TensorFlow backend."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from hatekeras.errors import HatekerasError
from hatekeras.limits import to_bytes
from hatekeras.models.encoders.bert import BertEncoder
from hatekeras.models.encoders.bert_builder import bert_layer, bert_tokenizer
from hatekeras.models.encoders.bert_weights import load_bert_weights
from hatekeras.pretrained.bert import BertCheckpoint
from hatekeras.pretrained.sources import find_encoder
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.cleaning import Cleaner
from hatekeras.text.frontend import TextFrontend

__all__ = ["BertEncoder", "load_bert"]


class BertTokenizer:
    """Turns texts into the two arrays that `BertEncoder` takes."""

    def __init__(self, checkpoint: BertCheckpoint, max_length: int) -> None:
        pieces = bert_tokenizer(checkpoint.config, checkpoint.vocabulary)
        self._frontend = TextFrontend(Cleaner(CleaningSettings()), pieces, max_length)

    def __call__(self, texts: Iterable[str] | tf.Tensor) -> dict[str, Any]:
        """Returns `token_ids` and `padding_mask`, each `(texts, longest)`.

        A list gives NumPy arrays. A string tensor, as in `tf.data`, gives tensors, and a scalar
        one gives them without the batch axis.
        """
        if tf.is_tensor(texts):
            return self._of_tensor(texts)
        if isinstance(texts, str):
            raise TypeError("Expected a list of texts, got one. Call tokenize([text]).")
        texts = list(texts)
        if others := [text for text in texts if not isinstance(text, str | bytes)]:
            raise TypeError(f"Expected each text to be a string. Received: {others[0]!r}")
        inputs = self._frontend.first_windows(tf.constant(list(map(to_bytes, texts)), tf.string))
        return {name: value.numpy() for name, value in inputs.items()}

    def _of_tensor(self, texts: tf.Tensor) -> dict[str, tf.Tensor]:
        inputs = self._frontend.first_windows(tf.reshape(texts, [-1]))
        is_scalar = texts.shape.rank == 0
        return {name: value[0] if is_scalar else value for name, value in inputs.items()}


def load_bert(
    source: str, *, max_length: int = 128, dropout: float = 0.1
) -> tuple[BertTokenizer, BertEncoder]:
    """Returns a pretrained BERT's tokenizer, and its layer, which is named `bert`.

    Args:
        source: An alias such as `minilm`, `hf://owner/name`, or a folder.
        max_length: The most tokens of a text, with its start and end. The rest are cut off.
        dropout: The rate inside the layer.

    Raises:
        HatekerasError: If `source` cannot be had, or is no BERT checkpoint.
    """
    checkpoint = find_encoder(source)
    if not isinstance(checkpoint, BertCheckpoint):
        raise HatekerasError(f"{source} is not a BERT checkpoint. Give one such as 'minilm'.")
    if not 8 <= max_length <= (most := checkpoint.config.max_position_embeddings):
        raise ValueError(f"max_length must be from 8 to {most}. Received: {max_length}")
    layer = bert_layer(checkpoint.config, dropout)
    layer.build((None, None))
    load_bert_weights(layer.weights, checkpoint.weights)
    return BertTokenizer(checkpoint, max_length), layer
