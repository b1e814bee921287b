"""Encoders that look each word or n-gram up in a table."""

import json
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np

from hatekeras.models.encoders import parts
from hatekeras.models.recurrent import lstm
from hatekeras.pretrained.checkpoint import Checkpoint
from hatekeras.pretrained.vectors import HashtagsCheckpoint, VectorsCheckpoint
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.counting import commonest
from hatekeras.text.ngrams import NgramSplitter, NgramTokenizer
from hatekeras.text.words import FIRST_WORD_ID, WordSplitter, WordTokenizer

NGRAMS_FILE = "ngrams.txt"
_HASHTAG_UNITS = 128
_WORDS, _SIZES = "words.txt", "vectors.json"


def _write_words(
    checkpoint: Checkpoint, settings: EncoderSettings, count: parts.CountTokens, assets: Path
) -> None:
    words = commonest(count(WordSplitter()), settings.max_words, settings.min_count)
    parts.write_list(assets / _WORDS, words)


def _embedded(tokenizer: WordTokenizer, width: int, dropout: float) -> parts.Encoder:
    token_ids, mask = parts.ids_input(), parts.mask_input()
    embedding = keras.layers.Embedding(tokenizer.size, width, name="words")
    return parts.Encoder(
        tokenizer,
        {"token_ids": token_ids, "padding_mask": mask},
        parts.Encoded.with_mean(keras.layers.Dropout(dropout)(embedding(token_ids)), mask),
        pretrained=[embedding],
    )


def _build_words(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    tokenizer = WordTokenizer(parts.read_list(assets / _WORDS))
    return _embedded(tokenizer, settings.width, settings.dropout)._replace(pretrained=())


def _write_vectors(
    checkpoint: VectorsCheckpoint, settings: EncoderSettings, count: parts.CountTokens, assets: Path
) -> None:
    parts.write_list(assets / _WORDS, checkpoint.vocabulary)
    (assets / _SIZES).write_text(json.dumps({"width": checkpoint.vectors.shape[1]}))


def _stored_vectors(assets: Path) -> tuple[list[str], int]:
    return parts.read_list(assets / _WORDS), json.loads((assets / _SIZES).read_bytes())["width"]


def _vector_encoder(words: Sequence[str], width: int, dropout: float) -> parts.Encoder:
    return _embedded(WordTokenizer(words, phrases=True), width, dropout)


def _build_vectors(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    return _vector_encoder(*_stored_vectors(assets), settings.dropout)


def load_vectors(checkpoint: VectorsCheckpoint, weights: Sequence[keras.Variable]) -> None:
    known = {"words/embeddings": np.pad(checkpoint.vectors, [(FIRST_WORD_ID, 0), (0, 0)])}
    known |= checkpoint.lstm if isinstance(checkpoint, HashtagsCheckpoint) else {}
    for weight in weights:
        if weight.path in known:
            weight.assign(known[weight.path])


def _build_hashtags(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    return hashtag_encoder(*_stored_vectors(assets), settings.dropout)


def hashtag_encoder(vocabulary: Sequence[str], width: int, dropout: float) -> parts.Encoder:
    words = _vector_encoder(vocabulary, width, dropout)
    layer = lstm(_HASHTAG_UNITS, "hashtag_lstm", return_sequences=True, return_state=True)
    sequence, last, _ = layer(words.encoded.sequence, mask=words.encoded.mask)
    encoded = parts.Encoded(sequence, words.encoded.mask, last)
    return words._replace(encoded=encoded, pretrained=[*words.pretrained, layer])


def _splitter(settings: EncoderSettings) -> NgramSplitter:
    return NgramSplitter(settings.word_ngrams, settings.character_ngrams, settings.skip_bigrams)


def _write_ngrams(
    checkpoint: Checkpoint, settings: EncoderSettings, count: parts.CountTokens, assets: Path
) -> None:
    grams = commonest(count(_splitter(settings)), settings.max_words, settings.min_count)
    parts.write_list(assets / NGRAMS_FILE, grams)


def _build_ngrams(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    tokenizer = NgramTokenizer(parts.read_list(assets / NGRAMS_FILE), _splitter(settings))
    token_ids, mask = parts.ids_input(), parts.mask_input()
    sequence = keras.layers.Embedding(tokenizer.size, settings.width, name="ngrams")(token_ids)
    return parts.Encoder(
        tokenizer,
        {"token_ids": token_ids, "padding_mask": mask},
        parts.Encoded(sequence, mask, parts.masked_sum(sequence, mask)),
    )


WORDS = parts.EncoderBuilder(_write_words, _build_words)
VECTORS = parts.EncoderBuilder(_write_vectors, _build_vectors, load_vectors)
HASHTAGS = parts.EncoderBuilder(_write_vectors, _build_hashtags, load_vectors)
NGRAMS = parts.EncoderBuilder(_write_ngrams, _build_ngrams)
