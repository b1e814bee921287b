"""What the second release stored must open, and work, in every later one."""

import json
import shutil
from pathlib import Path

import pytest

import hatekeras
from hatekeras.server.feedback import Feedback

STORED = Path(__file__).parents[1] / "fixtures" / "format_2"
SCORES = json.loads((STORED / "scores.json").read_text("utf-8"))
# A run takes each release's corrected cleaning, which may read the last two texts differently.
PLAIN = len(SCORES["texts"]) - 2
# Another processor may round an 8-bit activation the other way.
TOLERANCE = {"saved_models/site/2": 1e-5, "onnx/site": 0.01, "packed/site": 0.01}


@pytest.fixture
def old(tmp_path):
    """A copy of the stored folder, in which the `cli` fixture runs its commands."""
    return shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def assert_scores_as_before(model, name, count=None):
    results = hatekeras.load(model).predict(SCORES["texts"][:count])
    for result, before in zip(results, SCORES["results"][name][:count], strict=True):
        for field in ("scores", "attributes"):
            assert getattr(result, field) == pytest.approx(before[field], abs=TOLERANCE[name])
        for field in ("label", "unreadable", "decision", "decided_by"):
            assert getattr(result, field) == before.get(field)


def succeeded(finished):
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.strip()


@pytest.mark.parametrize(
    ("model", "name"), [("runs/site", "saved_models/site/2"), ("onnx/site", "onnx/site")]
)
def test_an_export_gives_the_scores_that_it_gave(model, name):
    assert_scores_as_before(STORED / model, name)


def test_the_packed_run_gives_the_scores_that_it_gave():
    assert_scores_as_before(STORED / "packed/site", "packed/site", PLAIN)


def test_the_run_exports_again_with_its_calibration(cli, old):
    assert_scores_as_before(succeeded(cli("export", "runs/site", "--onnx")), "onnx/site", PLAIN)


def test_the_run_is_calibrated_again_and_keeps_its_other_rule_and_its_audit(cli, old):
    before = json.loads((old / "runs/site/calibration.json").read_text())
    found = json.loads(succeeded(cli("calibrate", "runs/site", "--recall=50%", "--json")))
    (insult,) = found["others"]
    assert (insult["attribute"], insult["review_from"]) == ("insult", before["review_from"])
    assert found["export"] == "saved_models/site/3"
    assert "Neutral mentions" in (old / "runs/site/report.html").read_text()


def test_the_feedback_is_read_and_added_to(cli, old):
    Feedback(old / "feedback.jsonl").append("one more", "INSULT", 1.0, {"insult": 1.0})
    lines = (old / "feedback.jsonl").read_text().splitlines()
    insults = [line["attributes"]["insult"] for line in map(json.loads, lines) if not line["label"]]
    found = json.loads(
        succeeded(cli("evaluate", "onnx/site", "--data=feedback.jsonl", "--split=all", "--json"))
    )
    measured = found["attributes"]["insult"]
    assert (measured["n"], measured["positive"]) == (len(insults), sum(insults))
    assert found["n"] == 25 - len(insults)
