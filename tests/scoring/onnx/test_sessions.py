import pytest
from onnx import TensorProto, helper

from hatekeras.scoring.onnx import sessions
from hatekeras.scoring.onnx.sessions import INPUT, Sessions, open_session


@pytest.fixture
def negating():
    given, result = (
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, None]) for name in (INPUT, "y")
    )
    graph = helper.make_graph([helper.make_node("Neg", [INPUT], ["y"])], "neg", [given], [result])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    return model.SerializeToString()


def test_threads_stop_spinning_when_a_call_returns(negating):
    options = open_session(negating, 2).get_session_options()
    assert options.get_session_config_entry("session.force_spinning_stop") == "1"


@pytest.mark.parametrize(("gap", "expected"), [(1.0, [1]), (0.001, [1, 2])])
def test_a_short_text_gets_more_cores_only_right_after_another(
    negating, monkeypatch, gap, expected
):
    opened, now = [], 0.0

    def recording(model, threads):
        opened.append(threads)
        return open_session(model, threads)

    monkeypatch.setenv("HATEKERAS_THREADS", "2")
    monkeypatch.setattr(sessions, "open_session", recording)
    monkeypatch.setattr(sessions, "monotonic", lambda: now)
    graph = Sessions(negating)
    for _ in range(3):
        assert graph.run([[1, 2]])[0][0].tolist() == [[-1, -2]]
        now += gap
    assert opened == expected
