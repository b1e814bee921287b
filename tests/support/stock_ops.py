"""Finds what a graph needs beyond the stock TF Serving, which links TensorFlow and TF.text."""

import re

import tensorflow as tf

# The ops of tensorflow_text's target `ops_lib` that exports use.
_TEXT_OPS = {
    "CaseFoldUTF8",
    "FastBertNormalize",
    "FastWordpieceTokenizeWithOffsets",
    "NormalizeUTF8",
    "RegexSplitWithOffsets",
    "SentencepieceOp",
    "SentencepieceTokenizeOp",
    "WordpieceTokenizeWithOffsets",
}
_NEEDS_MORE = re.compile("PyFunc|^_?Xla|^_?Mkl|^Cudnn|TPU")


def foreign_ops(graph):
    functions = graph.library.function
    nodes = [*graph.node, *(node for function in functions for node in function.node_def)]
    ops = {node.op for node in nodes} - {function.signature.name for function in functions}
    compiled = any(
        "_XlaMustCompile" in part.attr and part.attr["_XlaMustCompile"].b
        for part in (*nodes, *functions)
    )
    unknown = {
        op
        for op in ops
        if _NEEDS_MORE.search(op)
        or not (hasattr(tf.raw_ops, op) or op.removeprefix("TFText>") in _TEXT_OPS)
    }
    return unknown | ({"a call compiled by XLA"} if compiled else set())
