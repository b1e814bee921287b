"""Refuses a SavedModel that could reach files, the network or Python, before any of it runs.

A SavedModel is a program, and one from a stranger may be malicious. Its ops must all be on an
allowlist, and the few ops that read files may only be given the paths of the model's own files.
"""

import fnmatch
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from hatekeras.errors import HatekerasError

# These ops only compute. The paragraphs are for arithmetic, layers, arrays, control flow, state and
# text. Each name is a glob pattern.
_COMPUTING = """
Abs Add AddN AddV2 All Any ArgM* Bitwise* Bucketize Cast Ceil CheckNumerics ClipByValue Cos Cum* Div
DivNoNan Equal Erf* Exp Expm1 Floor* Greater* Invert* IsFinite IsInf IsNan L2Loss Less* Log Log1p
Logical* Max Maximum Mean Min Minimum Mod Mul MulNoNan Neg NotEqual Pow Prod RealDiv Reciprocal*
Rint Round Rsqrt* *Shift Sign Sin Sqrt* Square* Sub Sum Truncate* Xdivy Xlog* *Bincount *Segment*

AvgPool* BatchMatMul* BiasAdd* BlockLSTM* Conv[23]D* CudnnRNN* DepthwiseConv* Einsum Elu* LeakyRelu*
FusedBatchNorm* LogSoftmax LSTMBlockCell* MatMul MaxPool* Relu* Selu* Sigmoid* Soft* Tanh*

BatchToSpace* Bitcast Broadcast* Concat ConcatOffset ConcatV2 Const Diag* Dynamic[PS]* Empty Fill
EnsureShape ExpandDims Gather* InTopK* ListDiff *Bound Matrix* MirrorPad* OneHot OnesLike Pack Pad
PadV2 Ragged* Range Rank Reshape Reverse* Roll Scatter* Select* Shape ShapeN Size Slice Snapshot
SpaceToBatch* Sparse[ARST]* SparseConcat SparseFill* Split* Squeeze StridedSlice* TensorScatter*
Tile* TopK* Transpose Unique UniqueV2 UniqueWith* Unpack Where ZerosLike *SetOperation

Assert Case Enter Exit FakeParam Identity IdentityN If LoopCond Merge NextIteration NoOp
Optional*Value OptionalNone PartitionedCall Placeholder* PreventGradient StatefulPartitionedCall
Stateless* StopGradient Switch TensorArray* *TensorList* ToBool While

Assign*VariableOp DestroyResourceOp DisableCopyOnRead *HashTable* InitializeTableV2 LookupTable*
Random[SU]* ReadVariableOp ResourceGather* VarHandleOp VariableShape VarIsInitializedOp

AsString CaseFoldUTF8 DecodePaddedRaw DecodeRaw ??codeBase64 FastBertNormalize FindSourceOffsets
Fingerprint NormalizeUTF8* ReduceJoin *Regex* Sentencepiece* ShardedFilename String* Substr TFText>*
*TokenizeWithOffsets Unicode* EditDistance
"""
_ALLOWED = re.compile("|".join(map(fnmatch.translate, _COMPUTING.split())))
# Every SavedModel contains these ops, to save its variables. They are tolerated only where neither
# loading nor scoring can reach them.
_WRITERS = ("SaveV2", "MergeV2Checkpoints")
# These ops may read the model's own files. The number is the index of the op's file name input.
_READERS = {"RestoreV2": 0, "InitializeTableFromTextFileV2": 1, "ReadFile": 0}


def check_ops(folder: Path) -> None:
    graphs = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs
    for graph in graphs:
        is_version_1 = len(graphs) > 1 or not graph.HasField("object_graph_def")
        if fault := next(_faults(graph, is_version_1), None):
            raise HatekerasError(
                f"{folder} was not loaded, since it could reach your files, the network or Python: "
                f"{fault}. Ask its author for a packed run, or choose another model."
            )


def _faults(graph: Any, is_version_1: bool) -> Iterator[str]:
    """Yields the reasons why a `MetaGraphDef` is unsafe. `is_version_1` means the TF1 format."""
    library, objects = graph.graph_def.library, graph.object_graph_def
    functions = {function.signature.name: function for function in library.function}
    for nodes in (graph.graph_def.node, *(function.node_def for function in library.function)):
        for op in {node.op for node in nodes} - {*_WRITERS, *_READERS}:
            # A node's op may also be the name of a function, which could imitate an allowed op.
            # Loading renames functions with leading underscores, so such names are refused too.
            if not _ALLOWED.match(op) or op in functions or op.startswith("_"):
                yield f"it has the op {op!r}"
    for asset in graph.asset_file_def:
        if Path(asset.filename).name != asset.filename:
            yield f"its asset {asset.filename!r} lies outside its folder"

    def file_faults(nodes: Iterable[Any], own_paths: Collection[str]) -> Iterator[str]:
        """Yields each unsafe file access by `nodes`, or by the functions that they call.

        Args:
            own_paths: The names of the tensors that are known to be paths of the model's own files.
        """
        for node in nodes:
            own = frozenset(i for i, name in enumerate(node.input) if name in own_paths)
            if node.op in _WRITERS or (node.op in _READERS and _READERS[node.op] not in own):
                yield f"it runs the op {node.op!r} on a file of its choice"
            # Only these ops pass their inputs to the function in the same order. Inside any other
            # call, such as `If` or `While`, no argument is trusted as a path.
            is_call = node.op in ("PartitionedCall", "StatefulPartitionedCall")
            for value in node.attr.values():
                for called in filter(lambda each: each.name, (value.func, *value.list.func)):
                    if called.attr or called.name not in functions:
                        yield f"it calls {called.name!r}, which is not one of its plain functions"
                    yield from function_faults(called.name, own if is_call else frozenset())

    @cache
    def function_faults(name: str, own: frozenset[int]) -> list[str]:
        """Returns a function's first fault, if any. `own` has the indices of its trusted paths."""
        paths = {arg.name for i, arg in enumerate(functions[name].signature.input_arg) if i in own}
        return list(islice(file_faults(functions[name].node_def, paths), 1))

    if is_version_1:
        # The TF1 loader runs the restore op, and any node named in a signature or a collection.
        saver, parts = graph.saver_def, (graph.signature_def, graph.collection_def)
        named = b" ".join(entry.SerializeToString() for part in parts for entry in part.values())
        roots = [node.name for node in graph.graph_def.node if node.name.encode() in named]
        yield from file_faults(_needed(graph, roots), ())
        checkpoint = saver.filename_tensor_name.removesuffix(":0")
        yield from file_faults(_needed(graph, [saver.restore_op_name]), [checkpoint])
    for name in _entry_points(graph) & functions.keys():
        # A function's last arguments are the objects that it captured, such as assets.
        captured = objects.concrete_functions[name].bound_inputs
        first = len(functions[name].signature.input_arg) - len(captured)
        assets = (i for i, n in enumerate(captured, first) if objects.nodes[n].HasField("asset"))
        yield from function_faults(name, frozenset(assets))


def _entry_points(graph: Any) -> set[str]:
    """Returns the names of the functions that TensorFlow may run without a node calling them."""
    library, objects = graph.graph_def.library, graph.object_graph_def
    names = set(objects.concrete_functions)
    for node in objects.nodes:
        names.update(node.function.concrete_functions)
        names.add(node.bare_concrete_function.concrete_function_name)
    names.update(each.gradient_func for each in (*library.gradient, *library.registered_gradients))
    # Grappler, TensorFlow's graph optimizer, may swap a function for any other that has the same
    # `api_implements` attribute.
    names.update(each.signature.name for each in library.function if "api_implements" in each.attr)
    return names


def _needed(graph: Any, names: list[str]) -> Iterator[Any]:
    """Yields the main graph's nodes with these `names`, and all the nodes that they depend on."""
    unvisited = {node.name: node for node in graph.graph_def.node}
    while names:
        if node := unvisited.pop(names.pop().lstrip("^").partition(":")[0], None):
            names += node.input
            yield node
