"""BERT's settings, as a run stores them."""

from typing import Literal

from pydantic import NonNegativeInt

from hatekeras.pretrained.config import TransformerConfig
from hatekeras.records import Omitted


class BertConfig(TransformerConfig):
    position_embedding_type: Literal["absolute"] = "absolute"
    model_type: Literal["bert", "distilbert", "roberta", "xlm-roberta"] = "bert"
    # This is set only for a RoBERTa whose `pad_token_id` is not the usual `<pad>` at 1. That id
    # changes how positions are numbered, as `BertEncoder` describes.
    padding_id: Omitted[NonNegativeInt] = None

    @property
    def position_rows(self) -> int:
        before_first = 0 if self.padding_id is None else self.padding_id + 1
        return before_first + self.max_position_embeddings

    @property
    def weight_bytes(self) -> int:
        block_rows = 4 * self.hidden_size + 2 * self.intermediate_size
        rows = self.vocab_size + self.max_position_embeddings + self.num_hidden_layers * block_rows
        return 4 * rows * self.hidden_size
