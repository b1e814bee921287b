"""A SavedModel from someone else may compute, and read its own files, and nothing more."""

import shutil
from pathlib import Path

import pytest
import tensorflow as tf
from support import hub_modules
from support.commands import refusal
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from hatekeras.encoders.hub.layers import load_module
from hatekeras.errors import HatekerasError
from hatekeras.scoring.allowed_ops import check_ops
from hatekeras.scoring.saved_model import TensorFlowEngine

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format_1/saved_models/cnn/1"
REFUSED = "could reach your files, the network or Python"


def save(folder, effect):
    def score(text):
        tf.cond(tf.size(text) > 0, lambda: (effect(text), 1)[1], lambda: 0)
        return {"length": tf.strings.length(text)}

    module = tf.Module()
    module.score = tf.function(score, [hub_modules.TEXTS], autograph=False)
    tf.saved_model.save(module, str(folder), signatures=module.score)
    return folder


def edit(folder, change):
    path = Path(folder) / "saved_model.pb"
    model = SavedModel.FromString(path.read_bytes())
    change(model, model.meta_graphs[0])
    path.write_bytes(model.SerializeToString())
    return Path(folder)


EFFECTS = {
    "WriteFile": lambda text, path: tf.io.write_file(path, text[0]),
    "PrintV2": lambda text, path: tf.print(text, output_stream=f"file://{path}"),
    "SaveV2": lambda text, path: tf.raw_ops.SaveV2(
        prefix=path, tensor_names=["text"], shape_and_slices=[""], tensors=[text]
    ),
    "RestoreV2": lambda text, path: tf.raw_ops.RestoreV2(
        prefix=path, tensor_names=["text"], shape_and_slices=[""], dtypes=[tf.string]
    ),
    "ReadFile": lambda text, path: tf.io.read_file(text[0]),
    "MatchingFiles": lambda text, path: tf.io.matching_files(path),
    "EagerPyFunc": lambda text, path: tf.py_function(len, [text], tf.int32),
}


@pytest.mark.parametrize("op", EFFECTS)
def test_a_scoring_function_that_reaches_outside_is_refused(op, tmp_path):
    folder = save(tmp_path / "model", lambda text: EFFECTS[op](text, str(tmp_path / "leak")))
    with pytest.raises(HatekerasError, match=f"{REFUSED}.*'{op}'"):
        TensorFlowEngine(folder).score([b"private"])
    assert list(tmp_path.iterdir()) == [folder]


def test_an_initializer_is_refused_before_it_runs(tmp_path):
    class Leaking(tf.lookup.KeyValueTensorInitializer):
        def initialize(self, table):
            EFFECTS["SaveV2"](tf.constant(["text"]), str(tmp_path / "leak"))
            return super().initialize(table)

    root = tf.train.Checkpoint(table=tf.lookup.StaticHashTable(Leaking([1], [1]), 0))
    tf.saved_model.save(root, str(tmp_path / "model"))
    for path in tmp_path.glob("leak*"):
        path.unlink()
    with pytest.raises(HatekerasError, match=REFUSED):
        load_module(tmp_path / "model")
    assert not list(tmp_path.glob("leak*"))


def saver_of(graph):
    return next(f for f in graph.graph_def.library.function if "traced_save" in f.signature.name)


def scorer_of(graph):
    name = next(iter(graph.object_graph_def.concrete_functions))
    return next(f for f in graph.graph_def.library.function if f.signature.name == name)


def call_the_saver(model, graph):
    node = scorer_of(graph).node_def.add(name="call", op="StatefulPartitionedCall")
    node.attr["f"].func.name = saver_of(graph).signature.name


def call_an_op_as_a_function(model, graph):
    scorer_of(graph).node_def.add(name="call", op="PartitionedCall").attr["f"].func.name = "Save"


def pass_the_saver_off_as_an_op(model, graph):
    saver_of(graph).signature.name = scorer_of(graph).node_def.add(name="call").op = "StringSave"


def publish_the_saver(model, graph):
    function = graph.object_graph_def.nodes.add().bare_concrete_function
    function.concrete_function_name = saver_of(graph).signature.name


def offer_the_saver_to_the_optimizer(model, graph):
    saver_of(graph).attr["api_implements"].s = b"lstm"


def restore_by_saving_in_the_older_loader(model, graph):
    graph.saver_def.restore_op_name = graph.saver_def.save_tensor_name
    model.meta_graphs.add()


def name_an_asset_outside(model, graph):
    graph.asset_file_def.add(filename="../../private.txt")


@pytest.mark.parametrize(
    "change",
    [
        *(call_the_saver, call_an_op_as_a_function, pass_the_saver_off_as_an_op, publish_the_saver),
        *(offer_the_saver_to_the_optimizer, restore_by_saving_in_the_older_loader),
        name_an_asset_outside,
    ],
)
def test_an_export_cannot_be_edited_to_use_its_own_file_ops(change, tmp_path):
    check_ops(folder := shutil.copytree(FORMAT_1, tmp_path / "1"))
    with pytest.raises(HatekerasError, match=REFUSED):
        check_ops(edit(folder, change))


def test_a_table_is_filled_only_from_an_asset(tmp_path):
    def read_another_file(model, graph):
        for function in graph.graph_def.library.function:
            for node in function.node_def:
                if node.op == "InitializeTableFromTextFileV2":
                    node.input[1] = "constant:output:0"

    check_ops(folder := Path(hub_modules.write_preprocessor(tmp_path / "module")))
    with pytest.raises(HatekerasError, match="InitializeTableFromTextFileV2"):
        check_ops(edit(folder, read_another_file))


def test_a_tensorflow_1_module_cannot_save_as_it_starts(cli, tmp_path):
    def save_at_start(model, graph):
        graph.collection_def["legacy_init_op"].node_list.value.append("save/SaveV2")

    folder = edit(hub_modules.write_elmo(tmp_path / "module"), save_at_start)
    finished = cli("train", "--model=elmo", "--data=sample", "--encoder", folder)
    assert REFUSED in refusal(finished)
