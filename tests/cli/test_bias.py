"""`audit` measures bias on a user's own table."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset

STORED = Path(__file__).parents[1] / "fixtures/format_2/onnx/site"
MODEL = "site"
SAMPLE = load_dataset("sample").split("test")
# Some labels are wrong, so that no AUC is 1.
IS_HATEFUL = SAMPLE.is_hateful != (np.arange(len(SAMPLE)) % 5 == 0)
INSIDE = np.arange(len(SAMPLE)) % 2 == 0
ROWS = pd.DataFrame({"text": SAMPLE.texts + np.where(INSIDE, " Sikhs", " ok").astype(object)})
ROWS = ROWS.assign(hate=IS_HATEFUL.astype(int), about=np.where(INSIDE, "Ours", ""))


@pytest.fixture(autouse=True)
def model_with_no_run(tmp_path, monkeypatch):
    """An audit is written into the model's run, and the stored one must not change."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED, MODEL)


def bpsn(scores, inside=INSIDE):
    rows = inside != IS_HATEFUL
    return pytest.approx(roc_auc_score(IS_HATEFUL[rows], scores[rows]))


def test_groups_come_from_a_column_or_else_from_the_texts(cli):
    scores = hatekeras.load(MODEL).outputs(ROWS.text)["hate_score"]
    ROWS.to_csv("mine.csv", index=False)
    command = ("audit", MODEL, "--data=mine.csv", "--cases=none", "--json")
    found = json.loads(cli(*command, "--identity-column=about").stdout)["bias"]
    assert found["groups"]["ours"]["bpsn_auc"]["value"] == bpsn(scores)

    audit = hatekeras.audit(MODEL, ROWS, cases="none")
    named = ROWS.text.str.contains("sikh", case=False).to_numpy()
    assert audit.bias.to_frame().loc["Sikhs", "bpsn_auc"] == bpsn(scores, named)
    assert "Jigsaw's combined score" in str(audit)


@pytest.mark.parametrize("attribute", [None, "insult"])
def test_bias_in_an_attribute(attribute):
    classifier = hatekeras.load(MODEL)
    scores = classifier.column(classifier.outputs(ROWS.text), "insult")
    rows = ROWS.rename(columns={"hate": "insult"})
    rows = rows.assign(hate=1 - rows.insult) if attribute else rows
    found = hatekeras.audit(MODEL, rows, cases="none", identity_column="about", attribute=attribute)
    assert found.bias.question == "insult"
    assert found.bias.groups["ours"].bpsn_auc.value == bpsn(scores)


def test_flags_that_lack_their_data_are_refused(cli):
    assert "needs --data" in refusal(cli("audit", MODEL, "--identity-column=about"))
    refused = cli("audit", MODEL, "--data=sample", "--cases=none", "--attribute=insult")
    assert "--attribute-column" in refusal(refused)
