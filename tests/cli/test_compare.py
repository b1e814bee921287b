import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.data.entries import related_names
from hatekeras.runs.run import Run
from hatekeras.runs.seeds import other_seeds

pytestmark = pytest.mark.usefixtures("plain_graphs")

SAMPLE = load_dataset("sample")
SMALL = {"encoder.width": 16, "head.filters": 16, "training.learning_rate": 0.02}


def fit(workdir, name, **others):
    return hatekeras.fit(
        "cnn0", "sample", name=name, workdir=workdir, settings=SMALL, no_export=True, **others
    )


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("seeds"), "a", seeds=2, seed=4, epochs=2)


def test_seeds_give_a_mean_and_a_spread_which_compare_uses(seeded, trained):
    first, second = (Run.open(seeded.path.with_name(name)) for name in ("a", "a-seed-5"))
    scores = [run.read_metrics()["test"].macro_f1 for run in (first, second)]
    assert scores[0] != scores[1]
    spread = seeded.over_seeds["test"]["macro_f1"]
    assert (spread.mean, spread.deviation) == pytest.approx(
        (np.mean(scores), np.std(scores, ddof=1))
    )
    assert str(spread) in str(seeded)

    found = hatekeras.compare([seeded, trained.run])
    assert found.seeds["a"] == 2
    assert str(spread) in str(found)
    assert hatekeras.compare([seeded, second.folder]).seeds is None


def test_a_seed_of_other_settings_is_not_pooled(seeded, tmp_path):
    shutil.copytree(seeded.path.parent, tmp_path / "runs")
    assert len(other_seeds(Run.open(tmp_path / "runs/a"))) == 1
    assert other_seeds(Run.open(fit(tmp_path, "a", epochs=1).path)) == []


@pytest.fixture
def new_rows():
    rows = SAMPLE.split("validation")
    return pd.DataFrame({"text": rows.texts + " today", "hate": rows.is_hateful.astype(int)})


def test_the_matrix_gives_each_models_own_figures_and_marks_what_it_learnt(trained, new_rows):
    own = trained.run.name
    found = hatekeras.compare(["moderator", trained.export], data=["sample", new_rows])
    assert {
        data: [cell.learnt for cell in column.cells.values()]
        for data, column in found.columns.items()
    } == {"sample": ["nothing", "dataset"], "dataframe": ["nothing", "nothing"]}

    expected = {}
    for name, model in (("moderator", "moderator"), (own, trained.export)):
        results = hatekeras.load(model).predict(new_rows["text"])
        scores = [result.hate_score for result in results]
        # The ready model has thresholds, and the other has only its label.
        flagged = [r.decided_by == "hate" if r.decision else r.label == "hateful" for r in results]
        expected[name] = f1_score(new_rows["hate"], flagged, average="macro")
        cell = found.columns["dataframe"].cells[name]
        assert cell.macro_f1.mean == pytest.approx(expected[name])
        assert cell.roc_auc == pytest.approx(roc_auc_score(new_rows["hate"], scores))
    assert cell.gain.difference == pytest.approx(expected[own] - expected["moderator"])
    assert r"\dag{}" in found.to_latex()


def test_rows_that_a_model_learnt_are_marked_or_left_out_for_all(cli, trained, new_rows, tmp_path):
    models = ("moderator", trained.export)
    printed = cli("compare", *models, "--data", "sample", "--split", "train", "--format", "csv")
    assert "‡ It learnt from some of these very texts" in printed.stdout

    learnt = pd.DataFrame({"text": SAMPLE.split("train").texts[:5], "hate": 1})
    pd.concat([new_rows, learnt]).to_csv(tmp_path / "mine.csv", index=False)
    found = json.loads(cli("compare", *models, "--data", "mine.csv", "--json").stdout)
    assert found["columns"]["mine"]["n"] == len(new_rows)


def test_data_with_no_hate_label_is_judged_on_an_attribute(cli, trained, new_rows, tmp_path):
    new_rows.rename(columns={"hate": "insult"}).to_csv(tmp_path / "rude.csv", index=False)
    flags = ("--data", "rude.csv", "--attribute-column", "insult")
    found = json.loads(cli("compare", trained.export, "moderator", *flags, "--json").stdout)
    column = found["columns"]["rude"]
    assert (column["question"], list(column["cells"])) == ("insult", ["moderator"])
    assert "no model here scores" in refusal(cli("compare", trained.export, *flags))


def test_mistakes_are_named(cli):
    assert "twice" in refusal(cli("compare", "moderator", "moderator", "--data", "sample"))
    assert "Name it" in refusal(cli("compare", "moderator", "runs/a", "--split", "test"))


def test_evaluate_counts_what_each_decision_took(new_rows):
    found = hatekeras.evaluate("moderator", new_rows)
    outputs = hatekeras.load("moderator").outputs(new_rows["text"])
    counts = pd.crosstab(outputs["decision"], new_rows["hate"])
    for name in ("allow", "review"):
        assert [found.decisions[name].harmless, found.decisions[name].hateful] == [
            *counts.loc[name]
        ]
    assert found.roc_auc == pytest.approx(roc_auc_score(new_rows["hate"], outputs["hate_score"]))
    assert f"{counts.loc['review', 1] / counts[1].sum():.1%}" in str(found)


def test_datasets_that_share_rows_are_related():
    assert related_names("davidson") == {"davidson", "dho"}
    assert {"hateval-en-b", "dho"} < related_names("hateval-en")
    assert related_names("mine") == set()
