"""What the first release stored must open, and work, in every later one."""

import json
import shutil
from pathlib import Path

import pytest

import hatekeras
from hatekeras.runs.exports import Export
from hatekeras.runs.run import Run
from hatekeras.server.feedback import Feedback

STORED = Path(__file__).parents[1] / "fixtures" / "format_1"
SCORES = json.loads((STORED / "scores.json").read_text("utf-8"))


@pytest.fixture
def old(tmp_path):
    """A copy of the stored folder, in which the `cli` fixture runs its commands."""
    return shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def assert_scores_as_before(model, name):
    results = hatekeras.load(model).predict(SCORES["texts"])
    for result, before in zip(results, SCORES["results"][name], strict=True):
        assert result.scores == pytest.approx(before["scores"], abs=1e-5)
        assert (result.label, result.unreadable) == (before["label"], before["unreadable"])
        assert result.decision == before.get("decision")


def succeeded(finished):
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.strip()


@pytest.mark.parametrize("model", ["saved_models/cnn", "runs/cnn"])
def test_the_export_gives_the_scores_that_it_gave(model):
    assert_scores_as_before(STORED / model, "saved_models/cnn/1")


@pytest.mark.parametrize("run", ["runs/bert", "runs/ngrams", "runs/stack"])
def test_a_run_exports_with_the_scores_that_it_gave(cli, old, run):
    assert_scores_as_before(succeeded(cli("export", run)), run)


def test_a_run_keeps_its_calibration(cli, old):
    assert_scores_as_before(succeeded(cli("export", "runs/cnn")), "saved_models/cnn/1")


def test_a_run_is_calibrated_again_and_its_report_keeps_the_audit(cli, old):
    found = json.loads(succeeded(cli("calibrate", "runs/cnn", "--review-budget=50%", "--json")))
    assert (found["n"], found["export"]) == (72, "saved_models/cnn/2")
    assert "Neutral mentions" in (old / "runs/cnn/report.html").read_text()


def test_the_stored_predictions_give_the_stored_metrics(cli, old):
    compared = json.loads(succeeded(cli("compare", "runs/cnn", "runs/stack", "--json")))
    for name in ("cnn", "stack"):
        stored = json.loads((old / "runs" / name / "metrics.json").read_text())
        assert compared["models"][name]["test"]["macro_f1"] == stored["test"]["macro_f1"]


def test_the_recipe_trains_a_run_that_joins_an_old_one(cli, old):
    succeeded(cli("train", "--model=small_cnn.yaml", "--data=sample", "--epochs=1", "--no-export"))
    recipe = json.loads((old / "runs/small_cnn-sample/run.json").read_text())["recipe"]
    assert (recipe["head"]["filters"], recipe["output"]["tune_threshold"]) == (8, True)
    members = ("runs/cnn", "runs/small_cnn-sample")
    succeeded(cli("ensemble", *members, "--rule=mean", "--no-export"))


def test_the_feedback_is_read_and_added_to(cli, old):
    Feedback(old / "feedback.jsonl").append("one more", "IDENTITY_ATTACK", 1.0)
    found = json.loads(succeeded(cli("data", "inspect", "feedback.jsonl", "--json")))
    assert found["sources"]["feedback"]["classes"] == {"hateful": 9, "not_hateful": 16}


def test_a_run_says_how_it_was_really_trained():
    manifest = Run.open(STORED / "runs/cnn").manifest
    assert (manifest.recipe.text.train_on_first_window, manifest.recipe.text.min_texts) == (True, 1)
    assert manifest.is_demonstration


def test_an_exports_threshold_is_read_as_its_runs():
    export = Export.open(STORED / "saved_models/cnn/1")
    assert export.manifest.threshold == pytest.approx(export.find_run().manifest.threshold)
