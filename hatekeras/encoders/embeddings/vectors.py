"""Word vectors in a text file: word2vec's, GloVe's or fastText's."""

import codecs
import gzip
import itertools
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import keras
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from hatekeras.encoders.base import (
    CountTokens,
    Encoded,
    Encoder,
    PretrainedEncoder,
    read_list,
    write_list,
)
from hatekeras.encoders.embeddings.learnt import WORDS_FILE, word_encoder
from hatekeras.encoders.recurrent import lstm
from hatekeras.errors import HatekerasError, first_line
from hatekeras.limits import MAX_LINE_CHARACTERS
from hatekeras.recipes.schema import EncoderSettings, EncoderType
from hatekeras.text.words import FIRST_WORD_ID, WordTokenizer

VECTORS = "vectors.txt"
HASHTAG_LSTM = "lstm.safetensors"
_HASHTAG_UNITS = 128
_REMEDY = "Give a whole text file with a word and its numbers on each line, not a .bin file."


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedVectors(PretrainedEncoder):
    """`vectors` has a row for each word of `vocabulary`."""

    type: ClassVar[EncoderType] = "vectors"

    vectors: NDArray[np.float32]

    def write_assets(self, settings: EncoderSettings, count: CountTokens, assets: Path) -> None:
        write_list(assets / WORDS_FILE, self.vocabulary)
        (assets / "vectors.json").write_text(json.dumps({"width": self.vectors.shape[1]}))

    @staticmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        tokenizer = WordTokenizer(read_list(assets / WORDS_FILE), phrases=True)
        width = json.loads((assets / "vectors.json").read_bytes())["width"]
        return word_encoder(tokenizer, width, settings.dropout)

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:
        for weight in weights:
            if weight.path == "words/embeddings":
                weight.assign(np.pad(self.vectors, [(FIRST_WORD_ID, 0), (0, 0)]))


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedHashtags(PretrainedVectors):
    """The tuned vectors of the hashtag network, and its LSTM's weights by their paths."""

    type = "hashtags"

    lstm: dict[str, NDArray[np.float32]]

    @staticmethod
    def build(settings: EncoderSettings, assets: Path) -> Encoder:
        return with_hashtag_lstm(PretrainedVectors.build(settings, assets))

    def load_weights(self, weights: Sequence[keras.Variable]) -> None:
        super().load_weights(weights)
        for weight in weights:
            if weight.path in self.lstm:
                weight.assign(self.lstm[weight.path])


def with_hashtag_lstm(words: Encoder) -> Encoder:
    layer = lstm(_HASHTAG_UNITS, "hashtag_lstm", return_sequences=True, return_state=True)
    sequence, last, _ = layer(words.encoded.sequence, mask=words.encoded.mask)
    encoded = Encoded(sequence, words.encoded.mask, last)
    return words._replace(encoded=encoded, pretrained=[*words.pretrained, layer])


def open_vectors(source: Path, most: int) -> PretrainedVectors:
    """Reads the first `most` words of a file, or of a folder from `pretrain`."""
    path = source / VECTORS if source.is_dir() else source
    try:
        found = _read(path, most)
        vectors = np.stack(list(found.values()))
        known: dict[str, Any] = {
            "vocabulary": tuple(found),
            "weight_bytes": vectors.nbytes,
            "vectors": vectors,
        }
        if (source / HASHTAG_LSTM).is_file():
            return PretrainedHashtags(lstm=load_file(source / HASHTAG_LSTM), **known)
    except (OSError, EOFError, ValueError, zlib.error, SafetensorError) as error:
        raise HatekerasError(
            f"Cannot read word vectors from {source}: {first_line(error)}. {_REMEDY}"
        ) from error
    return PretrainedVectors(**known)


def write_vectors(folder: Path, words: Iterable[str], vectors: NDArray[np.float32]) -> None:
    with (folder / VECTORS).open("w", encoding="utf-8") as file:
        file.write(f"{len(vectors)} {vectors.shape[1]}\n")
        for word, vector in zip(words, vectors, strict=True):
            file.write(f"{word} {' '.join(f'{value:.7g}' for value in vector.tolist())}\n")


def _read(path: Path, most: int) -> dict[str, NDArray[np.float32]]:
    rows = _rows(path)
    first = next(rows, None)
    if first is None:
        raise ValueError("it is empty")
    has_header = len(first[1]) == 2 and all(map(str.isdecimal, first[1]))
    promised, width = map(int, first[1]) if has_header else (0, len(first[1]) - 1)
    found: dict[str, NDArray[np.float32]] = {}
    count = 0
    for number, cells in itertools.chain([] if has_header else [first], rows):
        count += 1
        # Some of GloVe's words have spaces in them. A word that is a space leaves no cell.
        word, numbers = " ".join(cells[:-width]), cells[-width:]
        try:
            vector = np.array(numbers, np.float32)
        except ValueError:
            vector = np.array([np.nan], np.float32)
        if not width or len(vector) != width or not np.isfinite(vector).all():
            raise ValueError(f"line {number} is not a word and {width or 'its'} numbers")
        if word:
            found.setdefault(word, vector)
        if len(found) == most:
            return found
    if count < promised or not found:
        raise ValueError(f"it ends after {count:,} words, so it is cut off")
    return found


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    with path.open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    with opener(path, "rb") as file:
        is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with opener(
        path, "rt", encoding="utf-16" if is_wide else "utf-8-sig", errors="replace"
    ) as text:
        lines = iter(lambda: text.readline(MAX_LINE_CHARACTERS), "")
        for number, line in enumerate(lines, start=1):
            # Not split(), which would also cut a word at a no-break space.
            if cells := re.findall(r"[^ \t\n]+", line):
                yield number, cells
