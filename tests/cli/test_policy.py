"""`policy show`, `policy try`, and `--policy` on the other commands."""

import csv
import json
import pickle

import pandas as pd
import pytest
import yaml
from support import graded
from support.commands import refusal

import hatekeras

POLICY = {
    "thresholds": {"hate": {"review": 0.7}},
    "words": {"block": ["kind"], "allow": ["vile post"]},
    "sections": {"7": {"thresholds": {"hate": {"review": 0.45}}}},
}


@pytest.fixture
def files(graded_run, tmp_path):
    """Ten comments of each level in forum 7, and ten in a forum with no rules of its own."""
    (tmp_path / "policy.yaml").write_text(yaml.safe_dump(POLICY))
    day = pd.DataFrame({"text": graded.TEXTS * 20, "forum": [7] * 50 + [8] * 50})
    day.to_csv(tmp_path / "day.csv", index=False)
    graded.rows(first=1000).to_csv(tmp_path / "new.csv", index=False)


def test_the_shown_rules_are_the_models_own(cli, tmp_path):
    shown = cli("policy", "show", "moderator").stdout
    (tmp_path / "own.yaml").write_text(shown)
    own, copied = (hatekeras.load("moderator", policy=p).judge.rules for p in (None, "own.yaml"))
    for name, thresholds in copied.thresholds.items():
        expected = own.thresholds.get(name, (float("inf"),) * 2)
        assert tuple(thresholds) == pytest.approx(tuple(expected), rel=1e-7)
    lines = shown.splitlines()
    for name in ("hate", *own.task.attributes):
        (at,) = (at for at, line in enumerate(lines) if line.startswith(f"  {name}:"))
        assert lines[at - 1].startswith("  # ")
    assert "may need help" in shown.partition("\n  self_harm:")[0].splitlines()[-1]


def test_a_forecast_needs_no_labels(cli, files, graded_run, tmp_path):
    command = ("policy", "try", graded_run, "--policy", "policy.yaml", "--input", "day.csv")
    finished = cli(*command, "--section-column", "forum", "--json")
    found = json.loads(finished.stdout)
    assert [each["count"] for each in found["by_section"]["7"].values()][2] == 10
    reviewed = {name: each["review"]["count"] for name, each in found["by_section"].items()}
    # A harsh comment scores about 0.5, and so does what the allowed phrase leaves of a vile one.
    assert reviewed == {"": 10, "7": 30}
    assert found["rules"]["word:kind"] == {"review": 0, "block": 20, "alone": 20}
    changes = {(each["before"], each["after"]): each for each in found["changes"]}
    assert changes["allow", "block"]["share"]["value"] == 0.2
    assert changes["allow", "block"]["examples"][0]["text"] == "a kind post"
    assert found["unknown_sections"] == 50
    assert "50 rows got the rules at the top of the policy" in finished.stderr

    assert "allow to block (word:kind): a kind post" in cli(*command).stdout
    assert "No decision changes" in cli(*command, "--against", "policy.yaml").stdout
    assert "names no column" in refusal(cli(*command, "--section-column", "froum"))


def test_a_table_says_what_decided_and_under_which_policy(cli, files, graded_run):
    flags = ("--policy", "policy.yaml", "--section", "7", "--format", "csv")
    (row,) = csv.DictReader(cli("predict", graded_run, "a k1nd post", *flags).stdout.splitlines())
    classifier = pickle.loads(pickle.dumps(hatekeras.load(graded_run, policy=POLICY)))
    (result,) = classifier.predict(["a k1nd post"], section=7.0)
    for name, value in {"decision": "block", "decided_by": "word:kind", "section": "7"}.items():
        assert row[name] == getattr(result, name) == value
    assert row["policy"] == result.policy != "default"
    assert "--policy" in refusal(cli("predict", graded_run, "a post", "--section", "7"))


def test_evaluate_counts_a_policys_decisions(files, graded_run, tmp_path):
    policy = {"thresholds": {"hate": {"review": 0.7}}, "words": {"block": ["blunt"]}}
    found = hatekeras.evaluate(graded_run, tmp_path / "new.csv", policy=policy).decisions
    counts = {name: (each.hateful, each.harmless) for name, each in found.items()}
    assert counts == {"allow": (100, 300), "review": (380, 20), "block": (20, 180)}


def test_a_budget_needs_no_labels_and_a_worse_candidate_fails_the_gate(cli, files, graded_run):
    budget = ("calibrate", graded_run, "--data", "day.csv", "--review-budget", "30%")
    assert "no label column" in refusal(cli(*budget, "--recall", "50%"))
    finished = cli(*budget, "--name", "thrifty")
    assert "100 rows with no labels" in finished.stdout
    decisions = [each.decision for each in hatekeras.load("runs/thrifty").predict(graded.TEXTS)]
    assert decisions == ["allow"] * 4 + ["review"]

    gate = ("--data", "new.csv", "--fail-if-worse")
    finished = cli("compare", graded_run, "runs/thrifty", *gate)
    assert finished.returncode == 1
    assert "thrifty is worse than graded: it catches less harm" in finished.stdout
    assert cli("compare", "runs/thrifty", graded_run, *gate).returncode == 0
    finished = cli("compare", graded_run, "runs/thrifty", *gate, "--policy", "policy.yaml")
    assert (finished.returncode, "is not shown to differ" in finished.stdout) == (0, True)
    assert "two models" in refusal(cli("compare", graded_run, *gate))
