"""What planning knows of any encoder, before TensorFlow starts."""

import hashlib
import json
from dataclasses import dataclass
from typing import ClassVar

from hatekeras.recipes.schema import EncoderType


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """An encoder's files on the disk. This class itself is the encoder that has none.

    Attributes:
        weight_bytes: About how much a run or an export of it takes.
        max_tokens: The longest sequence that it reads, if there is a limit.
        vocabulary: Its tokens, commonest first, if it has any.
        caveats: What must be said of its pre-training.
    """

    type: ClassVar[EncoderType] = "words"

    weight_bytes: int = 0
    max_tokens: int | None = None
    vocabulary: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()

    @property
    def vocabulary_digest(self) -> str:
        """A checkpoint of training holds the weights but not this, on which their rows depend."""
        return hashlib.sha256(json.dumps(self.vocabulary).encode()).hexdigest()


class NgramsCheckpoint(Checkpoint):
    type = "ngrams"
