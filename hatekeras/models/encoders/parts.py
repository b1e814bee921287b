"""What every kind of encoder provides."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import keras

from hatekeras.layers import MaskedGlobalAveragePooling1D
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.counting import Split
from hatekeras.text.tokenizer import Tokenizer

# Counts the tokens that a splitter finds in the training texts, less those that few texts hold.
CountTokens = Callable[[Split], Counter[str]]


class Encoded(NamedTuple):
    """What every encoder gives a head. A part that the head leaves unused gets no weights."""

    sequence: keras.KerasTensor
    mask: keras.KerasTensor
    pooled: keras.KerasTensor

    @classmethod
    def with_mean(cls, sequence: keras.KerasTensor, mask: keras.KerasTensor) -> "Encoded":
        return cls(sequence, mask, MaskedGlobalAveragePooling1D()(sequence, mask=mask))


class Encoder(NamedTuple):
    """A built encoder.

    Attributes:
        pretrained: The layers whose weights come from a checkpoint.
        resources: TensorFlow objects that an export must hold, besides the weights.
    """

    tokenizer: Tokenizer
    inputs: dict[str, keras.KerasTensor]
    encoded: Encoded
    pretrained: Sequence[keras.Layer] = ()
    resources: Sequence[Any] = ()


class EncoderBuilder(NamedTuple):
    """How to make one kind of encoder.

    Attributes:
        write_assets: Given a checkpoint, the settings and a counter of the cleaned texts, fills a
            folder with all that `build` needs. A run keeps that folder.
        build: Returns the encoder, whose weights may be random.
        load_weights: Copies a checkpoint's weights into a network's.
        max_tokens: For a kind whose files do not state it, finds the longest input that works,
            up to a given length.
    """

    write_assets: Callable[[Any, EncoderSettings, CountTokens, Path], None]
    build: Callable[[EncoderSettings, Path], Encoder]
    load_weights: Callable[[Any, Sequence[keras.Variable]], None] = lambda checkpoint, weights: None
    max_tokens: Callable[[EncoderSettings, Path, int], int] = lambda settings, assets, most: most


def masked_sum(sequence: keras.KerasTensor, mask: keras.KerasTensor) -> keras.KerasTensor:
    kept = keras.ops.cast(keras.ops.expand_dims(mask, -1), sequence.dtype)
    return keras.ops.sum(sequence * kept, axis=1)


def mask_input() -> keras.KerasTensor:
    return keras.Input((None,), dtype="bool", name="padding_mask")


def ids_input() -> keras.KerasTensor:
    return keras.Input((None,), dtype="int32", name="token_ids")


def write_list(path: Path, items: Iterable[str]) -> None:
    path.write_bytes("\n".join(items).encode(errors="replace"))


def read_list(path: Path) -> list[str]:
    content = path.read_bytes().decode()
    return content.split("\n") if content else []
