"""No step stops holding what the model before it held, unless it says so."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.runs.rollout import inherited_calibration, standing_manifest
from hatekeras.runs.run import Run

pytestmark = pytest.mark.usefixtures("plain_graphs")

STORED = Path(__file__).parents[1] / "fixtures" / "format_2"
RULES = Run.open(STORED / "runs/site").read_calibration()


@pytest.fixture
def site(tmp_path):
    """A served model with thresholds for hate and `insult`, and new comments of the same site."""
    sample = load_dataset("sample")
    labels = np.array(sample.task.classes)[sample.labels]
    rows = pd.DataFrame({"text": sample.texts + " today", "label": labels})
    rows.assign(insult=1 * (labels != "neither")).to_csv(tmp_path / "new.csv", index=False)
    return shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def thresholds(run):
    return {
        each.attribute: each.thresholds for each in Run.open(Path(run)).read_calibration().every
    }


def test_the_way_from_a_small_feedback_file_to_the_server_works_as_advised(cli, site):
    # These are the steps of "Corrections" in the manual.
    page = (Path(__file__).parents[2] / "docs/serving.md").read_text()
    train, calibrate, export = (
        command.split() for command in re.findall(r"(?m)^\d\. `hatekeras (.*?)`", page)
    )
    assert cli(*train, "--epochs=1", "--no-export").returncode == 0
    assert thresholds("next/runs/site") == thresholds("runs/site"), "insult is labelled, and kept"

    (advised,) = re.findall(r"Run 'hatekeras (calibrate .*?)'", refusal(cli(*export)))
    assert advised.split() == [*calibrate[:3], "FILE"]
    assert cli(*advised.replace("FILE", "new.csv").split()).returncode == 0
    assert cli(*export).stdout.strip() == "saved_models/site/3"
    served = hatekeras.load("saved_models/site").manifest.calibration
    assert served.of("insult").thresholds == RULES.of("insult").thresholds


def test_a_model_that_drops_a_rule_does_not_go_live(cli, site):
    flags = ("--data=new.csv", "--epochs=1", "--limit=32", "--name=site", "--no-export")
    trained = cli("train", "--from=runs/site", *flags, "--set=data.without_attributes=[insult]")
    assert "does not score insult" in trained.stderr
    assert "does not score insult" in cli("calibrate", "runs/site").stderr
    assert [path.name for path in (site / "saved_models/site").iterdir()] == ["2"]


def test_an_ensemble_holds_the_attributes_that_its_members_held(cli, site):
    finished = cli("ensemble", "runs/site", "--rule=mean", "--name=mean", "--no-export")
    assert thresholds("runs/mean") == {"insult": RULES.of("insult").thresholds}
    assert "hatekeras calibrate runs/mean" in finished.stderr


@pytest.mark.parametrize(("unchanged", "block_from"), [([], None), (["insult"], 0.9)])
def test_only_a_score_that_was_not_trained_goes_on_blocking(site, unchanged, block_from):
    run = Run.open(site / "runs/site")
    run.add(RULES.model_copy(update={"block_from": 0.9}))
    kept = inherited_calibration([standing_manifest(run)], ["insult"], unchanged)
    assert (kept.review_from, kept.block_from) == (RULES.review_from, block_from)
