"""The vocabularies of byte-level BPE (RoBERTa, ModernBERT) and of XLM-R's unigram tokenizer."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal, NamedTuple, Self

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

from hatekeras.records import Record


class SpecialTokens(NamedTuple):
    start: str
    end: str
    unknown: str


BERT_TOKENS = SpecialTokens("[CLS]", "[SEP]", "[UNK]")
ROBERTA_TOKENS = SpecialTokens("<s>", "</s>", "<unk>")
# WordPiece makes each of these characters a word of its own.
PUNCTUATION = r"!-/:-@\[-`{-~\p{P}"
CHINESE = (
    r"\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2A6DF}"
    r"\x{2A700}-\x{2CEAF}\x{2F800}-\x{2FA1F}"
)
# This declares only those fields of SentencePiece's sentencepiece_model.proto that are used here.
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
# Scores are rounded to multiples of 1 / 2**15. They then add up exactly in float32, so that a tie
# between two segmentations is broken as in transformers.
_SCORE_STEPS = 2**15


def sentencepiece_model(serialised: bytes = b"") -> Any:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()))
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
    return message.FromString(serialised)


class Subwords(Record):
    """A BPE or unigram vocabulary. Its pieces are in the order of their ids.

    Attributes:
        drops: The scores, delta-encoded: how far each is below the one before, in units of `1 /
            _SCORE_STEPS`. Pieces are nearly sorted by score, so this is a tenth of the size.
        charsmap: SentencePiece's normalisation table, in base64.
    """

    kind: Literal["bpe", "unigram"]
    pieces: tuple[str, ...]
    drops: tuple[int | None, ...]
    charsmap: str = ""

    @classmethod
    def scored(cls, scores: Iterable[float | None], **fields: Any) -> Self:
        steps = [None if score is None else round(score * _SCORE_STEPS) for score in scores]
        drops = (last - step for last, step in pairwise([0, *(s for s in steps if s is not None)]))
        return cls(drops=tuple(None if step is None else next(drops) for step in steps), **fields)

    @property
    def words(self) -> tuple[str, ...]:
        """The pieces that start a word, without their word-start marker (`Ġ` or `▁`)."""
        sign = "Ġ" if self.kind == "bpe" else "▁"
        starts = (piece[1:] for piece in self.pieces if piece.startswith(sign))
        return tuple(word for word in starts if self.kind == "unigram" or word.isascii())

    @property
    def scores(self) -> list[float | None]:
        """Each piece's log probability or, for BPE, the negated rank of the merge that makes it.

        A piece that tokenizing never produces, such as a special token, has None.
        """
        totals = accumulate(drop or 0 for drop in self.drops)
        return [
            None if drop is None else -total / _SCORE_STEPS
            for drop, total in zip(self.drops, totals, strict=True)
        ]


def tokens_in(vocabulary: Sequence[str] | Subwords) -> tuple[str, ...]:
    """Returns the tokens of any kind of vocabulary, in the order of their ids."""
    return vocabulary.pieces if isinstance(vocabulary, Subwords) else tuple(vocabulary)


def special_tokens(vocabulary: Sequence[str] | Subwords) -> SpecialTokens:
    """Returns a vocabulary's start, end and unknown tokens.

    WordPiece and ModernBERT use BERT's, such as `[CLS]`. The others use RoBERTa's, such as `<s>`.
    """
    if not isinstance(vocabulary, Subwords):
        return BERT_TOKENS
    pieces = vocabulary.pieces
    has_berts = ROBERTA_TOKENS.start not in pieces and BERT_TOKENS.start in pieces
    return BERT_TOKENS if has_berts else ROBERTA_TOKENS
