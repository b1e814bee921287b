"""Word vectors in the file formats of word2vec, GloVe and fastText."""

import codecs
import itertools
import json
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import keras
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from hatekeras.encoders.base import CountTokens, Encoded, Encoder, PretrainedEncoder
from hatekeras.encoders.embeddings.learnt import WORDS_FILE, word_encoder
from hatekeras.encoders.recurrent import lstm
from hatekeras.errors import HatekerasError, first_line
from hatekeras.files.tables.streams import open_stream
from hatekeras.limits import MAX_LINE_CHARACTERS
from hatekeras.recipes.schema import EncoderSettings, EncoderType
from hatekeras.runs.assets import read_list, write_list
from hatekeras.text.words import FIRST_WORD_ID, WordTokenizer

VECTORS = "vectors.txt"
HASHTAG_LSTM = "lstm.safetensors"
_HASHTAG_UNITS = 128
_REMEDY = (
    "Give a whole UTF-8 text file with a word and its numbers on each line, or word2vec's .bin."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class PretrainedVectors(PretrainedEncoder):
    """Pretrained word vectors. `vectors` has a row for each word of `vocabulary`."""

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
    """The word vectors and LSTM weights (by variable path) that `pretrain hashtags` learnt."""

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
        words, vectors = _read(path, most)
        known: dict[str, Any] = {
            "vocabulary": words,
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


def write_vectors(folder: Path, words: Sequence[str], vectors: NDArray[np.float32]) -> None:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.shape[1])
    keyed.add_vectors(list(words), vectors)
    # gensim writes words by descending count, so these counts keep the given order.
    keyed.expandos["count"] = np.arange(len(words), 0, -1)
    keyed.save_word2vec_format(str(folder / VECTORS))


def _read(path: Path, most: int) -> tuple[tuple[str, ...], NDArray[np.float32]]:
    from gensim.models import KeyedVectors

    load = partial(KeyedVectors.load_word2vec_format, limit=most, unicode_errors="replace")
    if ".bin" in path.suffixes:
        keyed = load(str(path.resolve()), binary=True)
    else:
        with open_stream(str(path)) as stream, tempfile.NamedTemporaryFile() as copy:
            lines = filter(
                bytes.strip, iter(partial(stream.file.readline, MAX_LINE_CHARACTERS), b"")
            )
            first = next(lines, b"").removeprefix(codecs.BOM_UTF8).split()
            if len(first) < 2:
                raise ValueError("it has no vectors")
            has_header = len(first) == 2 and b"".join(first).isdigit()
            width = int(first[1]) if has_header else len(first) - 1
            copy.write(b" ".join(first) + b"\n")
            # A few of GloVe's words contain a space, on which gensim fails. A no-break space takes
            # its place, which is harmless since such a word never matches a token.
            for cells in map(bytes.split, itertools.islice(lines, most)):
                word = "\N{NO-BREAK SPACE}".encode().join(cells[:-width])
                if len(cells) < width:
                    raise ValueError("a line has too few numbers")
                copy.write(b" ".join([word, *cells[-width:]]) + b"\n")
            copy.flush()
            keyed = load(copy.name, no_header=not has_header)
    rows = {word: row for word, row in keyed.key_to_index.items() if word}
    vectors = keyed.vectors[list(rows.values())]
    if not vectors.size or not np.isfinite(vectors).all():
        raise ValueError("it has no vectors, or one that is not finite")
    return tuple(rows), vectors
