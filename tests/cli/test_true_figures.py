"""What `calibrate`, `audit`, `compare` and `evaluate` print is what the model really does."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset

STORED = Path(__file__).parents[1] / "fixtures" / "format_2"
# It has three classes, and thresholds for hate and for `insult`.
MODEL = STORED / "packed/site"
SAMPLE = load_dataset("sample").split("test")
LABELS = np.array(SAMPLE.task.classes)[SAMPLE.labels]
ROWS = pd.DataFrame({"text": [f"{text} ok" for text in SAMPLE.texts], "label": LABELS})
IS_RUDE = 1 * (ROWS.label == "offensive")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def changed(folder, **fields):
    """Returns a copy of the model with other fields in its manifest."""
    path = shutil.copytree(MODEL, folder) / "packed.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    return folder


@pytest.mark.parametrize(("attribute", "expected"), [(None, 2.10), ("profanity", 1)])
def test_setting_a_threshold_leaves_the_scores_as_they_are(attribute, expected):
    rows = ROWS.assign(profanity=IS_RUDE)
    found = hatekeras.calibrate(MODEL, rows, recall=0.5, attribute=attribute, dry_run=True)
    assert found.temperature == pytest.approx(expected, abs=0.01)
    asked = hatekeras.calibrate(
        MODEL, rows, attribute=attribute, fit_temperature=True, dry_run=True
    )
    assert asked.calibration_error["after"] <= asked.calibration_error["before"]


def test_the_share_that_goes_to_review_counts_every_rule(tmp_path):
    found = hatekeras.calibrate(MODEL, ROWS, recall=0.5, dry_run=True)
    calibrated = changed(tmp_path / "tuned", calibration=found.model_dump(mode="json"))
    results = hatekeras.load(calibrated).predict(ROWS.text)
    assert "insult" in {result.decided_by for result in results}
    reviewed = np.mean([result.decision == "review" for result in results])
    assert found.expected["review_share"].value == pytest.approx(reviewed)
    with pytest.raises(hatekeras.HatekerasError, match="held by another rule"):
        hatekeras.calibrate(MODEL, ROWS, review_budget=0.3, dry_run=True)


@pytest.mark.parametrize("is_calibrated", [True, False])
def test_audit_and_compare_flag_what_the_model_holds_for_hate(tmp_path, is_calibrated):
    low = json.loads((MODEL / "packed.json").read_text())["calibration"]["others"][0]
    model = changed(
        tmp_path / "model", calibration=low | {"review_from": 0.05} if is_calibrated else None
    )
    # Halves of two texts leave the model unsure, which is where the rules differ.
    texts = list({f"{a[:30]} {b[-30:]}": 0 for a in ROWS.text for b in ROWS.text[::3]})
    results = hatekeras.load(model).predict(texts)
    held = np.array(
        [r.decision == "review" if is_calibrated else r.label == "hateful" for r in results]
    )
    assert (held != [result.hate_score >= 0.5 for result in results]).any()
    rows = pd.DataFrame({"text": texts, "label": np.where(held, "hateful", "not_hateful")})
    (column,) = hatekeras.compare([model], rows).columns.values()
    assert column.cells["site"].macro_f1.mean == 1
    cases = {"functionality": "f", "test_case": texts, "target_ident": ""}
    pd.DataFrame(cases | {"label_gold": np.where(held, "hateful", "non-hateful")}).to_csv(
        "cases.csv"
    )
    audit = hatekeras.audit(model, ROWS[:4], cases="cases.csv")
    assert (audit.accuracy(), audit.threshold) == (1, 0.05 if is_calibrated else None)


def test_the_report_says_which_audit_is_out_of_date_and_judges_mistakes_by_decision(tmp_path):
    for name in ("runs", "saved_models"):
        shutil.copytree(STORED / name, tmp_path / name)
    report = tmp_path / "runs/site/report.html"
    hatekeras.audit("runs/site", ROWS[:4], cases="none")
    assert "out of date" not in report.read_text()
    hatekeras.calibrate("runs/site", recall=0.4)
    page = report.read_text()
    assert "out of date" in page
    assert "Labelled <b>hateful</b>, answered <b>allow</b>" in page
    assert "answered <b>offensive</b>" not in page


@pytest.mark.parametrize(
    "labels", [{"insult": IS_RUDE}, {"label": np.where(IS_RUDE, "insult", "ok")}]
)
def test_labels_of_an_attribute_measure_that_attribute(labels):
    rows = ROWS[["text"]].assign(**labels)
    found = hatekeras.evaluate(MODEL, rows)
    assert (found.n, found.attributes["insult"].positive) == (0, IS_RUDE.sum())
    held = np.array([r.decision != "allow" for r in hatekeras.load(MODEL).predict(rows.text)])
    assert found.attributes["insult"].held == (held[IS_RUDE == 1].sum(), held[IS_RUDE == 0].sum())
    as_hate = {"hateful": "insult"} if "label" in labels else {"label_column": "insult"}
    assert hatekeras.evaluate(MODEL, rows, **as_hate).n == len(rows)


@pytest.mark.parametrize("flags", [[], ["--label-column=insult"], ["--attribute-column=insult"]])
def test_an_attribute_is_calibrated_on_its_own_column(cli, flags):
    ROWS[["text"]].assign(insult=IS_RUDE).to_csv("rude.csv", index=False)
    command = ("calibrate", MODEL, "--data=rude.csv", "--dry-run", "--json")
    assert (
        json.loads(cli(*command, "--attribute=insult", *flags).stdout)["n_hateful"] == IS_RUDE.sum()
    )
    assert "with --attribute" in refusal(cli(*command))


def test_labels_mean_what_they_meant_in_training(tmp_path):
    trained = json.loads((MODEL / "packed.json").read_text())["data"]
    options = trained["options"] | {"hateful": ["removed,banned"]}
    model = changed(tmp_path / "model", data=trained | {"options": options})
    rows = ROWS.assign(
        label=ROWS.label.map({"hateful": "banned", "offensive": "removed", "neither": "kept"})
    )
    assert hatekeras.evaluate(model, rows).per_class["hateful"].n == (rows.label != "kept").sum()
    told = hatekeras.evaluate(model, rows, hateful="banned")
    assert told.per_class["hateful"].n == (rows.label == "banned").sum()
