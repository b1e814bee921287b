"""The sizes and settings of a transformer, as a run stores them."""

from abc import abstractmethod
from typing import ClassVar, Literal, Self, TypeVar

from pydantic import PositiveInt, model_validator

from hatekeras.records import Omitted, Record

_IS_APPROXIMATE = {"gelu": False, "gelu_new": True, "gelu_pytorch_tanh": True, "gelu_fast": True}


class AddedToken(Record):
    """A string that is one token wherever it occurs. The fields are those of `tokenizers`."""

    id: int
    content: str
    normalized: bool = True
    lstrip: bool = False
    rstrip: bool = False


class TokenizerSettings(Record):
    """The tokenizer settings that a model was published with, under transformers' names."""

    added_tokens: tuple[AddedToken, ...]
    add_prefix_space: bool
    tokenize_chinese_chars: bool
    unicode_form: Omitted[Literal["NFC"]] = None


class TransformerConfig(Record):
    """The settings needed to rebuild a transformer and its tokenizer. Each family has a subclass.

    Runs store them. A checkpoint stores a hash of their `repr`, so an unfinished run resumes only
    while the subclass keeps its name and its fields keep their order.
    """

    # If this is set, transformers uses this tokenizer class, whichever one the model's files name.
    tokenizer_class: ClassVar[str | None] = None

    vocab_size: PositiveInt
    hidden_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    intermediate_size: PositiveInt
    max_position_embeddings: PositiveInt
    layer_norm_eps: float = 1e-12
    position_embedding_type: str
    approximate_gelu: bool
    lowercase: bool
    # As in transformers, None means that accents are stripped only if `lowercase` is true.
    strip_accents: bool | None = None
    model_type: str
    exact_wordpiece: bool = False
    tokenizer: Omitted[TokenizerSettings] = None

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
        """Whether WordPiece also applies NFKC, which makes full-width and bold letters plain."""
        return self.lowercase and self.strips_accents and not self.exact_wordpiece

    @property
    def pools_first_token(self) -> bool:
        """Whether the pooler reads the first token's state, and not the mean of all the states."""
        return True

    @property
    @abstractmethod
    def weight_bytes(self) -> int:
        """The approximate size of the float32 weight matrices."""


Config = TypeVar("Config", bound=TransformerConfig)


def is_approximate_gelu(activation: object) -> bool:
    """Whether a config's activation is the tanh GELU. Raises ValueError unless it is a GELU."""
    if str(activation) not in _IS_APPROXIMATE:
        raise ValueError(f"its activation is {activation!r}, and only GELU is supported")
    return _IS_APPROXIMATE[str(activation)]
