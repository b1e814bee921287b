"""What stored runs and exports depend on. A change here needs a migration."""

import json
import shutil

import pytest
from support.encoders import untrained_model

import hatekeras
from hatekeras import HatekerasError
from hatekeras.api.locating import find_model
from hatekeras.runs.exports import publish
from hatekeras.runs.run import Run


def test_the_files_of_a_run(trained):
    files = {str(p.relative_to(trained.run)) for p in trained.run.rglob("*") if p.is_file()}
    (events,) = (name for name in files if name.startswith("tensorboard/fold_1/events."))
    assert files - {events} == {
        "run.json",
        "metrics.json",
        "mistakes.json",
        "report.html",
        "weights.safetensors",
        "learnt_from.bin",
        "assets/bert.json",
        "assets/learnt_task.json",
        "assets/vocab.txt",
        "assets/dictionary.txt",
        "predictions/validation.csv",
        "predictions/test.csv",
    }
    assert json.loads((trained.run / "run.json").read_text())["format_version"] == 3


@pytest.mark.parametrize(
    ("model", "head"),
    [
        ("bert_mlp", ["pooler", "dense_0"]),
        ("bert_cnn", ["convolution_0", "convolution_1", "dense_0"]),
        ("bert_lstm", ["lstm_0/lstm_cell", "lstm_1/lstm_cell"]),
    ],
)
def test_the_names_that_weights_are_stored_under(plan_for, model, head):
    weights = untrained_model(plan_for(model)).network.weights
    parts = ["query_key_value", "attention_output", "attention_norm", "intermediate", "output"]
    blocks = [f"bert/block_{index}/{part}" for index in (0, 1) for part in [*parts, "output_norm"]]
    layers = {weight.path.rpartition("/")[0] for weight in weights}
    assert layers == {"bert", "bert/embedding_norm", *blocks, *head, "classes"}


def test_model_may_be_a_run_a_base_folder_or_a_version(workdir):
    base = workdir / "saved_models" / "bert_cnn-sample"
    for name in ("2", "10", ".partial-1", "backup"):
        shutil.copytree(base / "1", base / name)
    manifest = base / "10" / "assets.extra" / "hatekeras.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"run_id": "a later run"}))

    assert find_model(base).folder == base / "10"
    assert find_model(base / "1").folder == base / "1"
    assert find_model(workdir / "runs" / "bert_cnn-sample").folder == base / "2"


def test_a_run_finds_its_export_from_inside(trained, monkeypatch):
    monkeypatch.chdir(trained.run)
    assert find_model(trained.run.relative_to(trained.run)).folder == trained.export


def test_an_export_is_not_a_run(trained):
    with pytest.raises(HatekerasError, match="is not a run"):
        Run.open(trained.export)


def test_a_half_copied_newest_version_is_named(workdir):
    base = workdir / "saved_models" / "bert_cnn-sample"
    (base / "2").mkdir()
    with pytest.raises(HatekerasError, match=r"sample/2 has no .* not a whole hatekeras export"):
        find_model(base)


def test_a_withdrawn_versions_number_is_not_used_again(tmp_path):
    for name in ("1", "withdrawn-2", "backup-2026", ".staged"):
        (tmp_path / name).mkdir()
    assert publish(tmp_path / ".staged").name == "3"


@pytest.mark.parametrize("name", ["assets.extra/hatekeras.json", "saved_model.pb"])
def test_a_run_never_answers_from_an_older_export_than_its_damaged_one(workdir, name):
    base = workdir / "saved_models" / "bert_cnn-sample"
    (shutil.copytree(base / "1", base / "2") / name).write_text("{")
    with pytest.raises(HatekerasError, match=f"sample/2/{name} is missing or damaged"):
        hatekeras.load(workdir / "runs" / "bert_cnn-sample")


def test_files_with_users_texts_are_for_their_owner_alone(trained):
    private = [trained.run / "report.html", trained.run / "mistakes.json"]
    private += [trained.run / "assets", *(trained.run / "assets").iterdir()]
    assert {path.stat().st_mode & 0o077 for path in private} == {0}
