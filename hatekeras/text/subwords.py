"""RoBERTa's byte-level BPE and XLM-R's unigram tokenizer, both on TF.text's SentencePiece op."""

import base64
from typing import Any, Literal

import tensorflow as tf
import tensorflow_text
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

from hatekeras.records import Record
from hatekeras.text.tokenizers import Tokenizer

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
# The fields of sentencepiece_model.proto that are used here.
_SCHEMA = """
name: "sentencepiece.proto"
message_type { name: "Piece"
  field { name: "piece" number: 1 type: TYPE_STRING }
  field { name: "score" number: 2 type: TYPE_FLOAT }
  field { name: "type" number: 3 type: TYPE_INT32 default_value: "1" } }
message_type { name: "Trainer" field { name: "model_type" number: 3 type: TYPE_INT32 } }
message_type { name: "Normalizer"
  field { name: "precompiled_charsmap" number: 2 type: TYPE_BYTES }
  field { name: "add_dummy_prefix" number: 3 type: TYPE_BOOL } }
message_type { name: "Model"
  field { name: "pieces" number: 1 type_name: "Piece" label: LABEL_REPEATED }
  field { name: "trainer_spec" number: 2 type_name: "Trainer" }
  field { name: "normalizer_spec" number: 3 type_name: "Normalizer" } }
"""
_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_MODEL_TYPES = {"unigram": 1, "bpe": 2}
# A word's scores then add up exactly in float32, so that ties fall as they do in transformers.
_SCORE_STEPS = 2**15
# A table that changes nothing. With none, SentencePiece writes to standard error.
_IDENTITY = (1024).to_bytes(4, "little") + bytes(1025)

_SPACE = r"\t-\r\x{85}\p{Z}"
# A noncharacter. RE2 cannot look ahead, so this marks the space that belongs to the next word.
_MARK = "\uffff"
# Another, which stands in for NUL, since several text ops drop whatever follows that.
_NUL = "\ufffe"
_GPT2_WORD = rf"'(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^{_SPACE}\pL\pN{_MARK}]+|[{_SPACE}]+"


def sentencepiece_model(serialised: bytes = b"") -> Any:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()))
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
    return message.FromString(serialised)


class Subwords(Record):
    """A vocabulary of pieces, in the order of their ids.

    Attributes:
        scores: Each piece's log probability, or for BPE minus the rank of the merge that makes
            it. A piece that no text can give has None.
        charsmap: SentencePiece's normalisation table, in base64.
    """

    kind: Literal["bpe", "unigram"]
    pieces: tuple[str, ...]
    scores: tuple[float | None, ...]
    charsmap: str = ""

    @property
    def words(self) -> tuple[str, ...]:
        """The pieces that start a word, without the sign that says so."""
        sign = "Ġ" if self.kind == "bpe" else "▁"
        starts = (piece[1:] for piece in self.pieces if piece.startswith(sign))
        return tuple(word for word in starts if self.kind == "unigram" or word.isascii())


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
            model.pieces.add(
                piece=piece, score=round((score or 0) * _SCORE_STEPS) / _SCORE_STEPS, type=kind
            )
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
