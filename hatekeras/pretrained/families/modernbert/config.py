"""ModernBERT's settings, as a run stores them."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import PositiveFloat, PositiveInt, model_validator

from hatekeras.pretrained.config import TransformerConfig
from hatekeras.pretrained.weights import Floats


class ModernBertConfig(TransformerConfig):
    """ModernBERT's settings, with the names and the defaults that they have in transformers.

    Attributes:
        layer_types: Whether each block attends to the whole text, or only to nearby tokens.
        local_attention: The span of a local block's attention, half of it on each side.
    """

    tokenizer_class: ClassVar[str] = "TokenizersBackend"

    position_embedding_type: Literal["rotary"] = "rotary"
    model_type: Literal["modernbert"] = "modernbert"
    layer_types: tuple[Literal["full_attention", "sliding_attention"], ...]
    local_attention: PositiveInt = 128
    global_rope_theta: PositiveFloat = 160_000.0
    local_rope_theta: PositiveFloat = 10_000.0
    classifier_pooling: Literal["cls", "mean"] = "cls"
    classifier_activation: Literal["gelu", "silu"] = "gelu"
    classifier_bias: bool = False

    @model_validator(mode="after")
    def _check_blocks(self) -> Self:
        if len(self.layer_types) != self.num_hidden_layers:
            raise ValueError("layer_types does not have one entry for each layer")
        if self.head_width % 2:
            raise ValueError("rotary positions need attention heads of an even width")
        return self

    @property
    def head_width(self) -> int:
        return self.hidden_size // self.num_attention_heads

    @property
    def pools_first_token(self) -> bool:
        return self.classifier_pooling == "cls"

    @property
    def weight_bytes(self) -> int:
        block_rows = 4 * self.hidden_size + 3 * self.intermediate_size
        return 4 * (self.vocab_size + self.num_hidden_layers * block_rows) * self.hidden_size

    def attention_radius(self, block: int) -> int | None:
        """How many tokens a block sees on each side, or None if it sees them all."""
        return self.local_attention // 2 if self.layer_types[block] == "sliding_attention" else None

    def rotary_frequencies(self, block: int) -> Floats:
        """Returns RoPE's frequencies: the angle per token by which each channel pair rotates."""
        is_global = self.attention_radius(block) is None
        theta = np.float32(self.global_rope_theta if is_global else self.local_rope_theta)
        exponents = np.arange(0, self.head_width, 2, dtype=np.float32) / self.head_width
        return np.reciprocal(theta**exponents)
