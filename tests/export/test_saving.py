import numpy as np
import pytest
import tensorflow as tf
from support.commands import full_disk, refusal, snapshot
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from hatekeras.export import saving
from hatekeras.runs.run import Run

RUN = "runs/bert_cnn-sample"
BASE = "saved_models/bert_cnn-sample"


def test_each_export_is_the_next_version(cli, workdir):
    (workdir / BASE / "1").rename(workdir / BASE / "9")
    assert cli("export", workdir / RUN).stdout == f"{workdir / BASE / '10'}\n"
    assert sorted(path.name for path in (workdir / BASE).iterdir()) == ["10", "9"]


def test_the_warm_up_requests_run(trained):
    loaded = tf.saved_model.load(trained.export)
    path = trained.export / "assets.extra" / "tf_serving_warmup_requests"
    records = list(tf.data.TFRecordDataset(str(path)).as_numpy_iterator())
    assert records
    for record in records:
        request = PredictionLog.FromString(record).predict_log.request
        inputs = {name: tf.constant(tf.make_ndarray(t)) for name, t in request.inputs.items()}
        outputs = loaded.signatures[request.model_spec.signature_name](**inputs)
        assert len(outputs["label"]) == len(inputs["text"])


def test_the_export_holds_no_optimizer_state(trained):
    stored = sum(path.stat().st_size for path in (trained.export / "variables").iterdir())
    assert stored < 1.2 * (trained.run / "weights.safetensors").stat().st_size


def test_an_export_that_scores_differently_never_appears(cli, workdir, monkeypatch):
    save = saving._save

    def save_then_drift(model, folder):
        save(model, folder)
        model.network.weights[-1].assign_add([1.0, 0.0, 0.0])

    monkeypatch.setattr(saving, "_save", save_then_drift)
    before = snapshot(workdir)
    assert "differ from the run's" in refusal(cli("export", workdir / RUN))
    assert snapshot(workdir) == before


def test_weights_that_give_nan_are_not_exported(cli, workdir, monkeypatch):
    weights = Run.open(workdir / RUN).read_weights()
    weights["classes/bias"] = np.full(3, np.nan)
    monkeypatch.setattr(Run, "read_weights", lambda run: weights)
    assert "may be damaged" in refusal(cli("export", workdir / RUN))


@pytest.mark.parametrize(
    "name", ["run.json", "weights.safetensors", "assets/vocab.txt", "assets/dictionary.txt"]
)
def test_a_cut_off_run_is_explained(cli, workdir, name):
    content = (workdir / RUN / name).read_bytes()
    (workdir / RUN / name).write_bytes(content[: len(content) // 2])
    assert f"{name} is missing or damaged" in refusal(cli("export", workdir / RUN))


@pytest.mark.parametrize("room", [50_000, 700_000], ids=["variables", "graph"])
def test_a_disk_that_fills_leaves_the_earlier_export_whole(cli, workdir, room):
    before = snapshot(workdir)
    with full_disk(room):
        finished = cli("export", workdir / RUN)
    assert "Free some disk space" in refusal(finished)
    assert snapshot(workdir) == before
