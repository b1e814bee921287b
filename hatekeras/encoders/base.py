"""The base class of every kind of encoder, and the helpers that they share."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import keras
import numpy as np

from hatekeras.files.atomic import checksum
from hatekeras.layers import MaskedGlobalAveragePooling1D
from hatekeras.recipes.schema import EncoderSettings, EncoderType
from hatekeras.text.counting import Split
from hatekeras.text.tokenizers import Tokenizer

# Given a function that splits texts, this counts the training texts' tokens. It leaves out tokens
# that occur in too few texts.
CountTokens = Callable[[Split], Counter[str]]


class Encoded(NamedTuple):
    """An encoder's symbolic outputs: a vector for each token, the mask, and one for each text.

    A head uses `sequence` or `pooled`. Keras leaves out any layer that only the other one needs.
    """

    sequence: keras.KerasTensor
    mask: keras.KerasTensor
    pooled: keras.KerasTensor

    @classmethod
    def with_mean(cls, sequence: keras.KerasTensor, mask: keras.KerasTensor) -> "Encoded":
        return cls(sequence, mask, MaskedGlobalAveragePooling1D()(sequence, mask=mask))


class Encoder(NamedTuple):
    """A built encoder.

    Attributes:
        pretrained: The layers that have pretrained weights.
        resources: TensorFlow objects that an export must save, besides the weights.
    """

    tokenizer: Tokenizer
    inputs: dict[str, keras.KerasTensor]
    encoded: Encoded
    pretrained: Sequence[keras.Layer] = ()
    resources: Sequence[Any] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedEncoder(ABC):
    """A pretrained encoder's files, before anything is built. Each kind has a subclass.

    Attributes:
        type: The name of this kind of encoder, which a run stores in its recipe.
        weight_bytes: About how much space the weights take in a run or an export.
        vocabulary: The encoder's tokens, commonest first, if it has any.
        caveats: Notes on how it was pre-trained, which are shown beside a model's metrics.
    """

    type: ClassVar[EncoderType]

    weight_bytes: int = 0
    vocabulary: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()

    @abstractmethod
    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        """Writes the files that `build` needs into `assets`, a folder that the run stores."""

    @staticmethod
    @abstractmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        """Builds the encoder from a run's assets alone. Its weights may be random."""

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:  # noqa: B027
        """Copies the pretrained values, if there are any, into a network's weights."""

    def max_tokens(self, settings: EncoderSettings, wanted: int) -> int:
        """Returns `wanted`, or the encoder's maximum input length if that is smaller."""
        return wanted

    @property
    def digest(self) -> str:
        """A hash of the settings, vocabulary and weights. Moving the files does not change it."""
        digest = hashlib.sha256()
        for piece in _bytes_to_hash(vars(self)):
            digest.update(piece)
        return digest.hexdigest()


def _bytes_to_hash(value: object) -> Iterator[bytes]:
    match value:
        case Path():
            # A TensorFlow checkpoint's path is a prefix that its files share.
            pattern = escape(value.name) + ("" if value.exists() else "*")
            files = value.rglob("*") if value.is_dir() else value.parent.glob(pattern)
            yield from (checksum(path).encode() for path in sorted(files) if path.is_file())
        case np.ndarray():
            yield value.tobytes()
        case dict():
            yield from _bytes_to_hash([value[key] for key in sorted(value)])
        case list():
            for item in value:
                yield from _bytes_to_hash(item)
        case _:
            yield repr(value).encode()


def token_encoder(
    tokenizer: Tokenizer,
    encode: Callable[[keras.KerasTensor, keras.KerasTensor], Encoded],
    pretrained: Sequence[keras.Layer] = (),
) -> Encoder:
    """Builds an encoder by calling `encode` on new inputs for token ids and their mask."""
    token_ids, mask = keras.Input((None,), dtype="int32", name="token_ids"), mask_input()
    inputs = {"token_ids": token_ids, "padding_mask": mask}
    return Encoder(tokenizer, inputs, encode(token_ids, mask), pretrained)


def masked_sum(sequence: keras.KerasTensor, mask: keras.KerasTensor) -> keras.KerasTensor:
    kept = keras.ops.cast(keras.ops.expand_dims(mask, -1), sequence.dtype)
    return keras.ops.sum(sequence * kept, axis=1)


def mask_input() -> keras.KerasTensor:
    return keras.Input((None,), dtype="bool", name="padding_mask")
