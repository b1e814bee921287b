"""BERT's blocks as ONNX nodes."""

from dataclasses import dataclass

import numpy as np

from hatekeras.pretrained.families.bert.config import BertConfig
from hatekeras.pretrained.families.onnx_ops import (
    Graph,
    Layers,
    OnnxBlocks,
    dense_weights,
    exact_dense,
)


@dataclass(frozen=True)
class BertBlocks(OnnxBlocks[BertConfig]):
    pooler_activation: str

    def embeddings(self, layers: Layers, ids: str) -> str:
        graph, tokens = layers.graph, layers.embed(ids, self.weight("bert/token_embeddings"))
        table = self.weight("bert/position_embeddings") + self.weight("bert/segment_embedding")
        if (padding_id := self.config.padding_id) is None:
            positions = graph("Slice", table, np.array([0]), graph("Shape", ids, start=1))
        else:
            # As in RoBERTa, positions skip a token whose id is `padding_id`. That token itself gets
            # position `padding_id`.
            is_counted = graph("Not", graph("Equal", ids, np.array(padding_id)))
            counted = graph.cast(is_counted, np.int64)
            counts = graph("Mul", graph("CumSum", counted, np.array(1)), counted)
            positions = graph("Gather", table[padding_id:], counts)
        return self._norm(graph, graph("Add", tokens, positions), "bert/embedding_norm")

    def block(self, layers: Layers, states: str, index: int, first_only: bool) -> str:
        graph, name, width = layers.graph, f"bert/block_{index}", self.config.hidden_size
        heads = self.config.num_attention_heads
        (kernel, bias), output, up, down = (
            dense_weights(self.weight, f"{name}/{part}")
            for part in ("query_key_value", "attention_output", "intermediate", "output")
        )
        if first_only:
            # The other tokens are needed only for their keys and values.
            projected = layers.dense(states, (kernel[:, width:], bias[width:]), smooth=True)
            states = graph("Gather", states, np.array([0]), axis=1)
            query = layers.dense(states, (kernel[:, :width], bias[:width]), smooth=True)
            keys, values = graph.several(2, "Split", projected, axis=2)
            context = graph("MultiHeadAttention", query, keys, values, num_heads=heads)
        else:
            context = layers.attention(states, (kernel, bias), heads)
        update = layers.dense(context, output, smooth=False)
        states = self._norm(graph, graph("Add", states, update), f"{name}/attention_norm")
        states = layers.feed_forward(states, up, down, self.gelu)
        return self._norm(graph, states, f"{name}/output_norm")

    def pooler(self, graph: Graph, vector: str) -> str:
        vector = exact_dense(graph, vector, dense_weights(self.weight, "pooler"))
        return graph(self.pooler_activation.title(), vector)

    def _norm(self, graph: Graph, states: str, name: str) -> str:
        gamma, beta = self.weight(f"{name}/gamma"), self.weight(f"{name}/beta")
        return graph("LayerNormalization", states, gamma, beta, epsilon=self.config.layer_norm_eps)
