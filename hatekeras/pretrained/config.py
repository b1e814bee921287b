"""The sizes and settings of a transformer, as a run stores them."""

from typing import Literal, Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from hatekeras.pretrained.families import ModelType
from hatekeras.records import Omitted, Record


class AddedToken(Record):
    """A string that is one token wherever it occurs. The fields are those of `tokenizers`."""

    id: int
    content: str
    normalized: bool = True
    lstrip: bool = False
    rstrip: bool = False


class TokenizerSettings(Record):
    """What an imported classifier's publisher chose, under transformers' names."""

    added_tokens: tuple[AddedToken, ...]
    add_prefix_space: bool
    tokenize_chinese_chars: bool


class BertConfig(Record):
    """The settings needed to rebuild a BERT and its tokenizer. Runs store them."""

    vocab_size: PositiveInt
    hidden_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    intermediate_size: PositiveInt
    max_position_embeddings: PositiveInt
    layer_norm_eps: float = 1e-12
    position_embedding_type: Literal["absolute"] = "absolute"
    approximate_gelu: bool
    lowercase: bool
    # As in transformers, None strips accents where the text is lower-cased.
    strip_accents: bool | None = None
    model_type: ModelType = "bert"
    exact_wordpiece: bool = False
    tokenizer: Omitted[TokenizerSettings] = None
    # RoBERTa's `pad_token_id`, if it is unusual. See `BertEncoder`.
    padding_id: Omitted[NonNegativeInt] = None

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.hidden_size % self.num_attention_heads:
            raise ValueError("hidden_size is not a multiple of num_attention_heads")
        return self

    @property
    def strips_accents(self) -> bool:
        return self.lowercase if self.strip_accents is None else self.strip_accents

    @property
    def folds(self) -> bool:
        """Whether WordPiece also reads a full-width or a bold letter as the plain one."""
        return self.lowercase and self.strips_accents and not self.exact_wordpiece

    @property
    def position_rows(self) -> int:
        before_first = 0 if self.padding_id is None else self.padding_id + 1
        return before_first + self.max_position_embeddings

    @property
    def weight_bytes(self) -> int:
        """The approximate size of the float32 weight matrices."""
        block_rows = 4 * self.hidden_size + 2 * self.intermediate_size
        rows = self.vocab_size + self.max_position_embeddings + self.num_hidden_layers * block_rows
        return 4 * rows * self.hidden_size
