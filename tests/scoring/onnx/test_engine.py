"""The ONNX engine beside TensorFlow's, on whole models."""

import pickle
import shutil

import numpy as np
import onnxruntime
import pytest
from google.protobuf.json_format import MessageToDict
from support import tiny_families
from support.commands import refusal, run_python
from support.servers import serving
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tokenizers import Tokenizer

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.runs.run import Run

pytestmark = pytest.mark.usefixtures("plain_graphs")

TEXTS = [*tiny_families.TEXTS, "they go away and the bus is late " * 30, b"bus \xff\0 late"]


def assert_alike(model, texts):
    ours, theirs = (hatekeras.load(model, each).outputs(texts) for each in ("onnx", "tensorflow"))
    assert {k: (v.dtype, v.shape) for k, v in ours.items()} == {
        k: (v.dtype, v.shape) for k, v in theirs.items()
    }
    for name in {"probabilities", "attributes"} & set(ours):
        gap = np.abs(ours[name] - theirs[name]).mean()
        # Far less than what tells one text from another, or this would show nothing.
        assert gap < min(0.01, theirs[name].std(axis=0).mean() / 5)
    for name in ("unreadable", "truncated"):
        assert ours[name].tolist() == theirs[name].tolist()


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("distilbert", {"activation": "gelu_new"}),
        ("roberta", {"labels": tiny_families.JIGSAW, "problem_type": "multi_label_classification"}),
    ],
)
def test_a_published_classifier_scores_alike(family, settings, tmp_path):
    folder = tiny_families.write(tmp_path / family, family, **settings)
    assert_alike(hatekeras.import_model(folder, workdir=tmp_path), TEXTS)


@pytest.fixture(scope="module")
def own_run(tmp_path_factory, encoder_folder):
    settings = {"head.dense_units": [16], "text.max_length": 16, "training.learning_rate": 0.003}
    options = {"encoder": encoder_folder, "epochs": 4, "name": "own", "settings": settings}
    return hatekeras.fit("bert", "sample", workdir=tmp_path_factory.mktemp("own"), **options)


def test_a_trained_run_scores_alike_and_stays_on_tensorflow_unless_asked(own_run):
    texts = [*load_dataset("sample").texts[::12], *TEXTS, "the bus " * 13_000][-12:]
    assert_alike(own_run.export_path, texts[:-1])
    default, tensorflow, onnx = (
        hatekeras.load(own_run, each).predict(texts) for each in (None, "tensorflow", "onnx")
    )
    assert default == tensorflow != onnx


def test_an_onnx_export_is_a_model_and_runs_without_hatekeras(cli, own_run, tmp_path):
    assert cli("export", own_run.path, "--onnx", "--workdir", tmp_path).returncode == 0
    folder = shutil.move(tmp_path / "onnx/own", tmp_path / "moved")
    (result,) = hatekeras.load(folder).predict(["they are late"])
    assert [result] == hatekeras.load(own_run, "onnx").predict(["they are late"])

    encode = Tokenizer.from_file(str(folder / "tokenizer.json")).encode
    assert len(encode("they are late " * 400)) == Run.open(own_run.path).recipe.text.max_length
    ids = encode("they are late").ids
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    (probabilities,) = session.run(["probabilities"], {"token_ids": [ids]})
    assert probabilities[0] == pytest.approx(list(result.scores.values()))

    assert "cannot run" in refusal(cli("predict", folder, "hi", "--engine=tensorflow"))
    (folder / "tokenizer.json").write_text("{}")
    assert "missing or damaged" in refusal(cli("predict", folder, "hi"))


def test_what_the_engine_cannot_run_says_why(cli, graded_run, own_run, tmp_path):
    for command in (
        ("predict", graded_run, "hi", "--engine=onnx"),
        ("export", graded_run, "--onnx"),
    ):
        assert "has an encoder of the type 'ngrams'" in refusal(cli(*command))
    alone = shutil.copytree(own_run.export_path, tmp_path / "alone")
    assert "needs the run" in refusal(cli("evaluate", alone, "--data=sample", "--engine=onnx"))
    assert "one at a time" in refusal(cli("export", own_run.path, "--onnx", "--packed"))
    with pytest.raises(hatekeras.HatekerasError, match="Did you mean 'onnx'"):
        hatekeras.load("moderator", "onx")


def test_a_packed_run_that_it_cannot_run_goes_to_tensorflow(cli, graded_run, tmp_path):
    assert cli("export", graded_run, "--packed").returncode == 0
    assert hatekeras.load("packed/graded").predict(["hi"])[0].hate_score is not None


def test_a_score_depends_on_no_other_text_and_on_no_number_of_threads(monkeypatch):
    texts = [*load_dataset("sample").texts[::20], *TEXTS]
    together = hatekeras.load("moderator").predict(texts)
    monkeypatch.setenv("HATEKERAS_THREADS", "3")
    copy = pickle.loads(pickle.dumps(hatekeras.load("moderator")))
    assert [copy.predict([text])[0] for text in texts] == together
    monkeypatch.setenv("HATEKERAS_THREADS", "many")
    with pytest.raises(hatekeras.HatekerasError, match="HATEKERAS_THREADS is 'many'"):
        hatekeras.load("moderator").predict(["hi"])


FORKING = """
import os, pickle, sys, hatekeras

del os.environ["ORT_DISABLE_TELEMETRY"]
os.environ["HATEKERAS_THREADS"] = "2"
model = hatekeras.load("moderator")
assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1" or "onnxruntime" not in sys.modules

# On a slow machine too, the second call must open the session that has threads of its own.
from hatekeras.scoring.onnx import sessions
sessions._PAUSE = float("inf")

def scores(model):
    return model.predict(["go away"]), model.predict(["go away", "come back"])

expected = scores(model)
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
for copy in (lambda: model, lambda: pickle.loads(pickle.dumps(model))):
    if not (child := os.fork()):
        sys.exit(scores(copy()) != expected)
    assert os.waitpid(child, 0)[1] == 0
assert scores(model) == expected
assert not {"tensorflow", "keras", "scipy", "pandas"} & set(sys.modules)
"""


def test_it_forks_and_pickles_after_scoring_and_reports_to_nobody(tmp_path):
    env = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    finished = run_python("-c", FORKING, cwd=tmp_path, env=env)
    assert finished.returncode == 0, finished.stderr
    # With its telemetry on, ONNX Runtime stores an id for the device here.
    assert not list(tmp_path.iterdir())


def test_the_server_describes_the_same_outputs_with_either_engine(own_run):
    with serving(own_run.export_path, "--engine=onnx") as server:
        answer = server.post("/v1/models/own:predict", {"instances": ["they are late"]}).json()
        described = server.get("/v1/models/own/metadata").json()["metadata"]["signature_def"]
    expected = hatekeras.load(own_run, "onnx").predict(["they are late"])[0]
    assert answer["predictions"][0]["hate_score"] == pytest.approx(expected.hate_score)

    def shapes(signatures):
        outputs = signatures["signature_def"]["serving_default"]["outputs"]
        return {name: (each["dtype"], each["tensor_shape"]) for name, each in outputs.items()}

    (graph,) = SavedModel.FromString(
        (own_run.export_path / "saved_model.pb").read_bytes()
    ).meta_graphs
    options = {"preserving_proto_field_name": True, "always_print_fields_with_no_presence": True}
    real = MessageToDict(graph.signature_def["serving_default"], **options)
    assert shapes(described) == shapes({"signature_def": {"serving_default": real}})
