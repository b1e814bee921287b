import csv
import json
import shutil

import pytest
from support.commands import full_disk, refusal, snapshot

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.encoders.sources import find_encoder
from hatekeras.errors import UnavailableError

MAIN_JOB = ("train", "--model", "bert_cnn", "--no-export")
QUICK = ("--epochs", 1, "--limit", 40)


def read_json(path):
    return json.loads(path.read_text())


@pytest.fixture
def again(encoder_folder, workdir):
    """Arguments that train a second run with the name of the one in `workdir`."""
    return (
        *("train", "--model", "bert_cnn", "--data", "sample", "--encoder", encoder_folder),
        *("--workdir", workdir, *QUICK),
    )


def test_the_main_job_learns_and_reports(trained):
    metrics = read_json(trained.run / "metrics.json")
    for split in ("validation", "test"):
        assert metrics[split]["n"] == 72
        assert metrics[split]["macro_f1"] > 2.5 * metrics[split]["majority_baseline"]["macro_f1"]
        assert f"{metrics[split]['macro_f1']:.4f}" in trained.stdout
    assert "Note: This is a demonstration" in trained.stdout
    assert trained.stdout.endswith("Export: saved_models/bert_cnn-sample/1\n")


def test_standard_error_has_our_lines_alone(trained):
    lines = trained.stderr.splitlines()
    assert all(
        line.startswith(("Training", "Step", "Epoch", "Stopping", "Warning: Training"))
        for line in lines
    ), lines
    epochs = len(read_json(trained.run / "run.json")["history"])
    assert sum(line.startswith("Epoch") for line in lines) == epochs


def test_stored_predictions_are_the_exports(trained, classifier):
    test = load_dataset("sample").split("test")
    with (trained.run / "predictions" / "test.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == test.ids.tolist()
    expected = [result.hate_score for result in classifier.predict(test.texts)]
    assert [float(row["score_hateful"]) for row in rows] == pytest.approx(expected, abs=1e-6)


def test_training_again_keeps_the_earlier_run_and_export(cli, again, workdir, trained, classifier):
    finished = cli(*again)
    assert finished.returncode == 0
    assert "bert_cnn-sample@1" in finished.stderr
    assert snapshot(workdir / "runs" / "bert_cnn-sample@1") == snapshot(trained.run)
    assert snapshot(workdir / "saved_models" / "bert_cnn-sample" / "1") == snapshot(trained.export)
    assert (workdir / "saved_models" / "bert_cnn-sample" / "2" / "saved_model.pb").exists()
    earlier = hatekeras.load(workdir / "runs" / "bert_cnn-sample@1")
    assert earlier.predict(["hello"]) == classifier.predict(["hello"])


@pytest.mark.slow
def test_the_seed_fixes_the_weights_and_never_the_split(cli, again, workdir, plain_graphs):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        finished = cli(*again, "--name", name, "--seed", seed, "--no-export")
        assert finished.returncode == 0, finished.stderr
    a, b, c = (workdir / "runs" / name for name in "abc")
    weights = [(run / "weights.safetensors").read_bytes() for run in (a, b, c)]
    assert weights[0] == weights[1] != weights[2]
    assert read_json(a / "run.json")["data"] == read_json(c / "run.json")["data"]


def test_a_loss_that_turns_nan_changes_nothing(cli, again, workdir):
    before = snapshot(workdir)
    message = refusal(cli(*again, "--set", "training.learning_rate=1e30"))
    assert "NaN" in message
    assert "--set training.learning_rate=2e-05" in message
    assert snapshot(workdir) == before


def test_a_disk_that_fills_changes_nothing(cli, again, workdir):
    before = snapshot(workdir)
    with full_disk(100_000):
        finished = cli(*again)
    assert "Free some disk space" in refusal(finished)
    assert snapshot(workdir) == before


def test_defaults_that_cannot_be_had_get_stand_ins(cli, hub, mirror, encoder_folder, tmp_path):
    mirror.add_repository("minilm", encoder_folder)
    finished = cli(*MAIN_JOB, *QUICK)
    assert finished.returncode == 0, finished.stderr
    assert "'davidson' cannot be had, so 'sample' stands in" in finished.stderr
    assert "'bert-small' cannot be had, so 'minilm' stands in" in finished.stderr

    folder = tmp_path / "runs" / "bert_cnn-sample"
    run = read_json(folder / "run.json")
    assert run["recipe"]["encoder"]["source"] == "minilm"
    assert [(s["wanted"], s["used"]) for s in run["stand_ins"]] == [
        ("davidson", "sample"),
        ("bert-small", "minilm"),
    ]
    assert all("HATEKERAS_DATA" in stand_in["reason"] for stand_in in run["stand_ins"])
    assert read_json(folder / "metrics.json")["test"]["caveats"] == run["caveats"]
    assert len(run["caveats"]) == 3
    assert all(caveat in finished.stdout for caveat in run["caveats"])


def test_defaults_that_can_be_had_are_used(
    cli, hub, mirror, encoder_folder, public_data, tmp_path, monkeypatch
):
    mirror.add_repository("bert-small", encoder_folder)
    mirror.files["/davidson/labeled_data.csv"] = (
        public_data / "davidson" / "labeled_data.csv"
    ).read_bytes()
    monkeypatch.delenv("HATEKERAS_DATA")
    finished = cli(*MAIN_JOB, *QUICK)
    assert finished.returncode == 0, finished.stderr
    run = read_json(tmp_path / "runs" / "bert_cnn-davidson" / "run.json")
    assert (run["recipe"]["encoder"]["source"], run["stand_ins"]) == ("bert-small", [])
    # The short-text filter never touches a held-out split.
    assert (run["data"]["rows"]["validation"], run["data"]["rows"]["test"]) == (2478, 2478)


@pytest.mark.parametrize(
    "named",
    [
        ("--data", "davidson"),
        ("--encoder", "bert-small"),
        ("--set", "encoder.source=bert-small"),
        ("--encoder", "hf://nobody/nothing"),
    ],
)
def test_what_the_user_named_is_never_replaced(cli, hub, mirror, encoder_folder, tmp_path, named):
    mirror.add_repository("minilm", encoder_folder)
    assert "Cannot download" in refusal(cli(*MAIN_JOB, *named))
    assert not (tmp_path / "runs").exists()


def test_a_cut_off_encoder_is_explained_and_not_kept(cli, hub, mirror, encoder_folder, tmp_path):
    mirror.add_repository("minilm", encoder_folder)
    arguments = (*MAIN_JOB, "--data", "sample", "--encoder", "minilm")
    mirror.cut_off = True
    assert "Cannot download hf://" in refusal(cli(*arguments))
    assert not list((tmp_path / "hub").glob("*/snapshots/*/*"))


def test_real_weights_learn_the_sample(cli, tmp_path):
    try:
        find_encoder("bert-tiny")
    except UnavailableError:
        pytest.skip("needs bert-tiny from Hugging Face")
    arguments = ("--encoder", "bert-tiny", "--epochs", 6, "--set", "training.learning_rate=1e-3")
    assert cli("train", "--model", "bert", "--data", "sample", *arguments).returncode == 0
    metrics = read_json(tmp_path / "runs" / "bert-sample" / "metrics.json")
    assert metrics["validation"]["macro_f1"] > 0.7
    shutil.rmtree(tmp_path / "runs")
    (result,) = hatekeras.load("saved_models/bert-sample").predict(["piss off, you fucking idiot"])
    assert result.label == "offensive"
