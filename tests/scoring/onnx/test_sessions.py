from onnx import TensorProto, helper

from hatekeras.scoring.onnx.sessions import open_session


def test_threads_stop_spinning_when_a_call_returns():
    given, result = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Neg", ["x"], ["y"])], "negate", [given], [result])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    options = open_session(model.SerializeToString(), 2).get_session_options()
    assert options.get_session_config_entry("session.force_spinning_stop") == "1"
