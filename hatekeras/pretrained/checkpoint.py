"""What planning knows of any encoder, before TensorFlow starts."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from typing import ClassVar

import numpy as np

from hatekeras.errors import HatekerasError
from hatekeras.recipes.schema import EncoderType
from hatekeras.storage import checksum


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
    def digest(self) -> str:
        """Changes with the encoder's settings, vocabulary or weights, and not with its place."""
        digest = hashlib.sha256()
        for piece in _pieces(vars(self)):
            digest.update(piece)
        return digest.hexdigest()


def require_max_length(max_length: int, source: str | None, max_tokens: int | None) -> None:
    if max_tokens and max_length > max_tokens:
        raise HatekerasError(
            f"text.max_length is {max_length}, but '{source}' reads at most {max_tokens} tokens at "
            f"once. Pass --set text.max_length={max_tokens} or less: longer texts are scored in "
            "windows."
        )


class NgramsCheckpoint(Checkpoint):
    type = "ngrams"


def _pieces(value: object) -> Iterator[bytes]:
    match value:
        case Path():
            # A TensorFlow checkpoint is the start of its files' names.
            files = (
                value.rglob("*") if value.is_dir() else value.parent.glob(f"{escape(value.name)}*")
            )
            yield from (checksum(path).encode() for path in sorted(files) if path.is_file())
        case np.ndarray():
            yield value.tobytes()
        case dict():
            yield from _pieces([value[key] for key in sorted(value)])
        case list():
            for item in value:
                yield from _pieces(item)
        case _:
            yield repr(value).encode()
