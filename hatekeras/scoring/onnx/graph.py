"""Builds an ONNX model node by node."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# A node's input is either the name of another node's output, or a constant array.
Value = str | np.ndarray

_DOMAIN = "com.microsoft"
# These fused operators are not in the ONNX standard. ONNX Runtime defines them in its own domain.
_FUSED = (
    "BiasGelu",
    "DynamicQuantizeMatMul",
    "FastGelu",
    "MultiHeadAttention",
    "QAttention",
    "RotaryEmbedding",
)


class GraphBuilder:
    """A graph with one input. In its `shape`, a string marks an axis whose size varies.

    Calling the builder, as in `graph("Add", x, y)`, adds a node and returns its output's name.
    """

    def __init__(self, name: str, dtype: np.dtype, shape: list[int | str]) -> None:
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_DOMAIN, 1)]
        self._model = onnx.ModelProto(ir_version=8, opset_import=opsets, producer_name="hatekeras")
        self._graph = self._model.graph
        self._graph.name, self.input = "network", name
        kind = helper.np_dtype_to_tensor_dtype(dtype)
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))

    def __call__(self, operator: str, *inputs: Value, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: Value, **attributes: Any) -> list[str]:
        """Adds a node that has `count` outputs, and returns their names."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = [f"{operator}_{len(self._graph.node)}_{index}" for index in range(count)]
        domain = _DOMAIN if operator in _FUSED else None
        self._graph.node.append(
            helper.make_node(operator, names, outputs, domain=domain, **attributes)
        )
        return outputs

    def cast(self, value: str, dtype: type[np.generic]) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def serialised(self, outputs: Mapping[str, str]) -> bytes:
        """Returns the finished model's bytes. `outputs` maps each output's name to its value."""
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(
                helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            )
        return self._model.SerializeToString()

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(value, name))
        return name
