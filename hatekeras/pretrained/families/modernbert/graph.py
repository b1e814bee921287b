"""ModernBERT's blocks as ONNX nodes."""

import numpy as np

from hatekeras.pretrained.families.modernbert.config import ModernBertConfig
from hatekeras.pretrained.families.onnx_ops import (
    Graph,
    Layers,
    OnnxBlocks,
    dense_weights,
    exact_dense,
)


class ModernBertBlocks(OnnxBlocks[ModernBertConfig]):
    def embeddings(self, layers: Layers, ids: str) -> str:
        tokens = layers.embed(ids, self.weight("bert/token_embeddings"))
        return self._norm(layers.graph, tokens, "bert/embedding_norm")

    def block(self, layers: Layers, states: str, index: int, first_only: bool) -> str:
        graph, name = layers.graph, f"bert/block_{index}"
        projection, output, up, down = (
            dense_weights(self.weight, f"{name}/{part}", use_bias=False)
            for part in ("query_key_value", "attention_output", "intermediate", "output")
        )
        # The first block's input is the embeddings, which are normalised already.
        inputs = self._norm(graph, states, f"{name}/attention_norm") if index else states
        context = self._attention(graph, layers.dense(inputs, projection, smooth=True), index)
        states = graph("Add", states, layers.dense(context, output, smooth=False))
        if first_only:
            states = graph("Gather", states, np.array([0]), axis=1)
        inputs = self._norm(graph, states, f"{name}/feed_forward_norm")
        return graph("Add", states, layers.gated_feed_forward(inputs, up, down, self.gelu))

    def sequence(self, graph: Graph, states: str) -> str:
        return self._norm(graph, states, "bert/final_norm")

    def pooler(self, graph: Graph, vector: str) -> str:
        layer = dense_weights(self.weight, "pooler/dense", use_bias=self.config.classifier_bias)
        vector = exact_dense(graph, vector, layer)
        if self.config.classifier_activation == "silu":
            vector = graph("Mul", vector, graph("Sigmoid", vector))
        else:
            vector = graph("BiasGelu", vector, np.zeros_like(layer[1]))
        return self._norm(graph, vector, "pooler/norm")

    def _attention(self, graph: Graph, projected: str, index: int) -> str:
        length = graph("Gather", graph("Shape", projected), np.array(1))
        positions = graph.cast(graph("Range", np.array(0), length, np.array(1)), np.float32)
        column = graph("Unsqueeze", positions, np.array([1]))
        angles = graph("Mul", column, self.config.rotary_frequencies(index))
        # RotaryEmbedding takes the first token's position, and tables of cosines and sines.
        rotation = (np.array([0]), graph("Cos", angles), graph("Sin", angles))
        query, key, value = graph.several(3, "Split", projected, axis=2)
        inputs = [*(graph("RotaryEmbedding", each, *rotation) for each in (query, key)), value]
        if (radius := self.config.attention_radius(index)) is not None:
            distances = graph("Abs", graph("Sub", column, positions))
            is_far = graph("Greater", distances, np.array(radius, np.float32))
            bias = graph(
                "Mul", graph.cast(is_far, np.float32), np.full((1, 1, 1, 1), -3e4, np.float32)
            )
            # The two empty names skip the inputs for a projection's bias and a padding mask.
            inputs += ["", "", bias]
        return graph("MultiHeadAttention", *inputs, num_heads=self.config.num_attention_heads)

    def _norm(self, graph: Graph, states: str, name: str) -> str:
        gamma = self.weight(f"{name}/gamma")
        return graph("LayerNormalization", states, gamma, epsilon=self.config.layer_norm_eps)
