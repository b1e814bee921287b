"""RoBERTa's byte-level BPE and XLM-R's unigram tokenizer, both on TF.text's SentencePiece op."""

import base64

import tensorflow as tf
import tensorflow_text

from hatekeras.pretrained.subwords import END, START, UNKNOWN, Subwords, sentencepiece_model
from hatekeras.text.tokenizers import Tokenizer

_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_MODEL_TYPES = {"unigram": 1, "bpe": 2}
# A table that changes nothing. With none, SentencePiece writes to standard error.
_IDENTITY = (1024).to_bytes(4, "little") + bytes(1025)

_SPACE = r"\t-\r\x{85}\p{Z}"
# A noncharacter. RE2 cannot look ahead, so this marks the space that belongs to the next word.
_MARK = "\uffff"
# Another, which stands in for NUL, since several text ops drop whatever follows that.
_NUL = "\ufffe"
_GPT2_WORD = rf"'(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^{_SPACE}\pL\pN{_MARK}]+|[{_SPACE}]+"


class SubwordTokenizer(Tokenizer):
    """Turns strings into ragged ids, without the start and end tokens."""

    reads_raw_text = True

    def __init__(self, subwords: Subwords) -> None:
        super().__init__()
        self._is_bpe = subwords.kind == "bpe"
        self.boundaries = (subwords.pieces.index(START), subwords.pieces.index(END))
        model = sentencepiece_model()
        for piece, score in zip(subwords.pieces, subwords.scores, strict=True):
            kind = _UNKNOWN if piece == UNKNOWN else _CONTROL if score is None else _NORMAL
            model.pieces.add(piece=piece, score=score or 0, type=kind)
        model.trainer_spec.model_type = _MODEL_TYPES[subwords.kind]
        model.normalizer_spec.add_dummy_prefix = not self._is_bpe
        model.normalizer_spec.precompiled_charsmap = (
            base64.b64decode(subwords.charsmap) or _IDENTITY
        )
        self._tokenizer = tensorflow_text.SentencepieceTokenizer(model.SerializeToString())

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = tf.strings.regex_replace(texts, rf"[\x00{_MARK}]", _NUL)
        if self._is_bpe:
            words = _gpt2_words(texts)
        else:
            words = tf.strings.split(tf.strings.regex_replace(texts, r"\s", " "), " ")
        ids = self._tokenizer.tokenize(words.values)
        return tf.RaggedTensor.from_row_splits(
            ids.values, tf.gather(ids.row_splits, words.row_splits), validate=False
        )


def _gpt2_words(texts: tf.Tensor) -> tf.RaggedTensor:
    """Splits texts as GPT-2 does, and writes each byte as its letter."""
    marked = tf.strings.regex_replace(texts, f"([{_SPACE}][^{_SPACE}])", rf"{_MARK}\1")
    words = tensorflow_text.regex_split(marked, _GPT2_WORD, _GPT2_WORD)
    words = tf.ragged.boolean_mask(words, words != _MARK)
    restored = tf.strings.regex_replace(words.values, _NUL, tf.constant("\0"))
    letters = tf.gather(byte_letters(), tf.strings.unicode_decode(restored, "ISO-8859-1"))
    return words.with_values(tf.strings.unicode_encode(letters, "UTF-8"))


def byte_letters() -> list[int]:
    """Returns the code point by which GPT-2 writes each byte: its own, if that is visible."""
    hidden = [*range(33), *range(127, 161), 173]
    return [256 + hidden.index(byte) if byte in hidden else byte for byte in range(256)]
