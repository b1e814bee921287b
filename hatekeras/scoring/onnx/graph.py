"""Builds an ONNX model node by node."""

import itertools
from collections.abc import Callable, Mapping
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
        # Nodes are added to `_scope`, which is the main graph or one of its branches.
        self._scope, self._numbers = self._graph, itertools.count()
        kind = helper.np_dtype_to_tensor_dtype(dtype)
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))

    def __call__(self, operator: str, *inputs: Value, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: Value, **attributes: Any) -> list[str]:
        """Adds a node that has `count` outputs, and returns their names."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        number = next(self._numbers)
        outputs = [f"{operator}_{number}_{index}" for index in range(count)]
        domain = _DOMAIN if operator in _FUSED else None
        self._scope.node.append(
            helper.make_node(operator, names, outputs, domain=domain, **attributes)
        )
        return outputs

    def cast(self, value: str, dtype: type[np.generic]) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def only_if(
        self, condition: str, change: Callable[..., list[str]], values: list[str]
    ) -> list[str]:
        """Adds the nodes of `change(*values)`. If `condition` is false, `values` stay instead."""
        outputs, outer = self.several(len(values), "If", condition), self._scope

        def keep(*names: str) -> list[str]:
            return [self("Identity", name) for name in names]

        for name, add_nodes in (("then_branch", change), ("else_branch", keep)):
            self._scope = outer.node[-1].attribute.add(name=name, type=onnx.AttributeProto.GRAPH).g
            self._scope.name = f"{outputs[0]}_{name}"
            self._scope.output.extend(map(_floats, add_nodes(*values)))
        self._scope = outer
        return outputs

    def flag(self, name: str) -> str:
        """Adds an input that may be left out, and returns whether it was given."""
        kind = helper.make_tensor_type_proto(onnx.TensorProto.BOOL, [])
        self._graph.input.append(
            helper.make_value_info(name, helper.make_optional_type_proto(kind))
        )
        return self("OptionalHasElement", name)

    def serialised(self, outputs: Mapping[str, str]) -> bytes:
        """Returns the finished model's bytes. `outputs` maps each output's name to its value."""
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(_floats(name))
        return self._model.SerializeToString()

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant_{next(self._numbers)}"
        # ONNX Runtime prepares a weight for fast products only in the branch that contains it.
        self._scope.initializer.append(numpy_helper.from_array(value, name))
        return name


def _floats(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
