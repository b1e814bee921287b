"""A team lead reads a run's report on a phone."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.browser import browser_page

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.evaluation.calibration.results import Goal
from hatekeras.reports.page import write_report
from hatekeras.reports.summary import goals, small_test_warning
from hatekeras.runs.run import Run

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAMPLE = load_dataset("sample").split("test")
MARKUP = "</p></details><script>alert(1)</script>"


def copy_of(run, tmp_path):
    return Run.open(shutil.copytree(FIXTURES / run, tmp_path / "runs" / Path(run).name))


def text_of(report):
    return " ".join(report.read_text().split())


def test_the_report_on_a_phone(tmp_path):
    run = copy_of("format_2/runs/site", tmp_path)
    texts = SAMPLE.texts + f" {MARKUP}"
    rows = pd.DataFrame({"text": texts, "hate": np.arange(len(texts)) // 2 % 2})
    rows["group"] = ["gay_lesbian_or_bisexual_people", "women"] * (len(rows) // 2)
    cases = pd.DataFrame({"functionality": "counter_quote_nh", "test_case": texts})
    cases = cases.assign(label_gold="non-hateful", target_ident="women")
    audit = hatekeras.audit(run.folder, rows, cases=cases, identity_column="group", engine="onnx")
    assert run.read_audit() == audit
    assert (run.folder / "audit.json").stat().st_mode & 0o077 == 0

    with browser_page(viewport={"width": 360, "height": 740}) as page:
        page.goto((run.folder / "report.html").as_uri())
        shown = " ".join(page.inner_text("body").split())
        assert "must review or block at least 60% of texts that are hateful" in shown
        failed = round(len(texts) * (1 - audit.accuracy()))
        assert f"It failed {failed} of the {len(texts)} cases. Here are 2," in shown
        assert "Jigsaw's combined score" in shown
        assert MARKUP not in shown
        page.click("summary:has-text('False alarm: quoting hate to condemn it')")
        assert audit.failed_cases[0].text in page.inner_text("details[open]")
        too_wide = page.locator("html, .scroll").evaluate_all(
            "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"
        )
        assert (too_wide, page.problems) == ([], [])

    run.add(audit.model_copy(update={"failed_cases": None}))
    assert "again to see examples" in text_of(write_report(run))


def test_the_counts_are_those_of_the_stored_metrics(tmp_path):
    run = copy_of("format_1/runs/ngrams", tmp_path)
    page, metrics = text_of(write_report(run)), run.read_metrics()
    assert "No goal has been set for hate" in page
    hateful = run.manifest.task.classes.index("hateful")
    answers = metrics["test"].confusion_matrix[hateful]
    assert f"Of {sum(answers)} hateful texts, it flags {answers[hateful]}, or" in page
    wrong = metrics["validation"].n - np.trace(metrics["validation"].confusion_matrix)
    assert f"This page shows {page.count('<details>')} of those {wrong}:" in page

    (run.folder / "mistakes.json").unlink()
    assert f"got {wrong} of the 72 validation texts wrong. This page shows none" in text_of(
        write_report(run)
    )


@pytest.mark.parametrize("name", ["format_1/runs/cnn", "format_2/runs/site"])
def test_an_audit_of_an_earlier_release_opens_whole(name, tmp_path):
    run = copy_of(name, tmp_path)
    stored = json.loads((run.folder / "audit.json").read_text())
    del stored["format_version"]
    assert run.read_audit().model_dump(mode="json") == stored
    assert "Neutral mentions" in text_of(write_report(run))


def test_a_small_test_is_called_uncertain_before_any_figure(tmp_path):
    run = copy_of("format_1/runs/ngrams", tmp_path)
    page, test = text_of(write_report(run)), run.read_predictions("test")
    assert page.index(f"the test is small: {test.is_hateful.sum()} hateful") < page.index("Of ")
    assert "by group" not in page
    assert small_test_warning(test.take(np.tile(np.arange(len(test.ids)), 10))) is None


def test_each_fold_of_a_network_has_its_best_epoch(tmp_path):
    run = copy_of("format_1/runs/cnn", tmp_path)
    page = text_of(write_report(run))
    assert "so it should fall" in page
    assert f"those of epoch {run.manifest.best_epochs[0]}, which" in page
    folded = Run(run.folder, run.manifest.model_copy(update={"best_epochs": (2, 1)}))
    assert "epoch 2 for fold 1, epoch 1 for fold 2." in text_of(write_report(folded))


def test_a_goal_is_stated_whole_and_an_inherited_one_is_not_claimed():
    rule = Run.open(FIXTURES / "format_2/runs/site").read_calibration().of(None)
    goal = Goal(precision=0.995, recall=0.8, review_budget=0.1, hate_share=0.02)
    assert goals(rule.model_copy(update={"goal": goal})) == [
        "For hate, the model must review or block at least 80% of texts that are hateful, and be "
        "right about at least 99.5% of the texts it blocks, and send at most 10% of all texts to "
        "review. That assumes that 2% of all texts are hateful."
    ]
    (inherited,) = goals(rule.model_copy(update={"inherited_from": "moderator"}))
    assert "60%" not in inherited
    assert "come from moderator" in inherited
