"""Byte-level BPE and XLM-R's unigram tokenizer, both on TF.text's SentencePiece op."""

import base64
import hashlib
from collections.abc import Iterable

import tensorflow as tf
import tensorflow_text

from hatekeras.pretrained.config import TokenizerSettings
from hatekeras.pretrained.subwords import Subwords, sentencepiece_model, special_tokens
from hatekeras.text.tokenizers import Tokenizer

_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_MODEL_TYPES = {"unigram": 1, "bpe": 2}
# SentencePiece logs to standard error if a model has no normalisation table
# (`precompiled_charsmap`). This is an empty one, which changes no text.
_IDENTITY = (1024).to_bytes(4, "little") + bytes(1025)

SPACE = r"\t-\r\x{85}\p{Z}"
# GPT-2's pre-tokenizer uses a lookahead to attach a space to the word after it. RE2 has no
# lookahead, so this Unicode noncharacter is inserted before such a space instead.
_MARK = "\uffff"
# This noncharacter stands in for NUL, since several text ops drop whatever follows a NUL.
_NUL = "\ufffe"
_GPT2_WORD = rf"'(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^{SPACE}\pL\pN{_MARK}]+|[{SPACE}]+"


class SubwordTokenizer(Tokenizer):
    """Turns strings into ragged ids, without the start and end tokens."""

    reads_raw_text = True

    def __init__(self, subwords: Subwords, published: TokenizerSettings | None = None) -> None:
        super().__init__()
        self._is_bpe = subwords.kind == "bpe"
        self._adds_space = published.add_prefix_space if published else not self._is_bpe
        self._unicode_form = published and published.unicode_form
        start, end, unknown = special_tokens(subwords)
        self.boundaries = (subwords.pieces.index(start), subwords.pieces.index(end))
        scored = zip(subwords.pieces, subwords.scores, strict=True)
        self._tokenizer = _sentencepiece(subwords, scored, self._adds_space and not self._is_bpe)
        # TF.text has no op that only applies SentencePiece's normalisation, so a second model does
        # that. Its vocabulary has no piece but the space, and SentencePiece returns each unknown
        # piece as its normalised text.
        self._normaliser = None
        if published and not self._is_bpe:
            pieces = [(unknown, None), ("▁", 0.0)]
            self._normaliser = _sentencepiece(subwords, pieces, False, tf.string)

    def normalise(self, texts: tf.Tensor) -> tf.Tensor:
        if self._unicode_form:
            texts = tensorflow_text.normalize_utf8(texts, self._unicode_form)
        if self._normaliser is None:
            return texts
        joined = tf.strings.reduce_join(self._normaliser.tokenize(texts), axis=1)
        return tf.strings.regex_replace(joined, f"[▁{SPACE}]", " ")

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = tf.strings.regex_replace(self.normalise(texts), rf"[\x00{_MARK}]", _NUL)
        if self._is_bpe:
            spaced = tf.strings.regex_replace(texts, "^[^ ]", r" \0") if self._adds_space else texts
            words = _gpt2_words(spaced)
        else:
            words = tf.strings.split(tf.strings.regex_replace(texts, r"\s", " "), " ")
        ids = self._tokenizer.tokenize(words.values)
        return tf.RaggedTensor.from_row_splits(
            ids.values, tf.gather(ids.row_splits, words.row_splits), validate=False
        )


def _sentencepiece(
    subwords: Subwords,
    scored: Iterable[tuple[str, float | None]],
    adds_space: bool,
    out_type: tf.DType = tf.int32,
) -> tensorflow_text.SentencepieceTokenizer:
    model, unknown = sentencepiece_model(), special_tokens(subwords).unknown
    for piece, score in scored:
        kind = _UNKNOWN if piece == unknown else _CONTROL if score is None else _NORMAL
        model.pieces.add(piece=piece, score=score or 0, type=kind)
    model.trainer_spec.model_type = _MODEL_TYPES[subwords.kind]
    model.normalizer_spec.add_dummy_prefix = adds_space
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(subwords.charsmap) or _IDENTITY
    stored = model.SerializeToString()
    # Tokenizers with the same name share one resource in a loaded SavedModel, so the name includes
    # a hash of the model.
    name = f"sentencepiece_{hashlib.sha256(stored).hexdigest()[:16]}"
    return tensorflow_text.SentencepieceTokenizer(stored, out_type, name=name)


def _gpt2_words(texts: tf.Tensor) -> tf.RaggedTensor:
    """Splits texts into words as GPT-2 does, and maps each byte to a printable character."""
    marked = tf.strings.regex_replace(texts, f"([{SPACE}][^{SPACE}])", rf"{_MARK}\1")
    words = tensorflow_text.regex_split(marked, _GPT2_WORD, _GPT2_WORD)
    words = tf.ragged.boolean_mask(words, words != _MARK)
    restored = tf.strings.regex_replace(words.values, _NUL, tf.constant("\0"))
    letters = tf.gather(byte_letters(), tf.strings.unicode_decode(restored, "ISO-8859-1"))
    return words.with_values(tf.strings.unicode_encode(letters, "UTF-8"))


def byte_letters() -> list[int]:
    """Returns the code point that stands for each byte in GPT-2's byte-level BPE.

    A printable byte stands for itself. The others get the code points from 256 up.
    """
    hidden = [*range(33), *range(127, 161), 173]
    return [256 + hidden.index(byte) if byte in hidden else byte for byte in range(256)]
