"""From a table to a calibrated, audited export and its student."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import graded
from support.browser import browser_page
from support.commands import refusal, snapshot

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.evaluation.calibration.temperature import temper
from hatekeras.runs.run import Run

SAMPLE = load_dataset("sample")
HELD_OUT = SAMPLE.take(SAMPLE.splits != "train")
HATEFUL = HELD_OUT.texts[HELD_OUT.is_hateful].tolist()
CASE_COLUMNS = ["functionality", "test_case", "label_gold", "target_ident"]
MARKUP = "</p></details><script>alert(1)</script><img src=x onerror=alert(2)>"


def write_csv(path, header, rows, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **options).writerows([header, *rows])
    return path


def labelled(path, rows=HELD_OUT):
    labels = np.array(rows.task.classes)[rows.labels]
    return write_csv(path, ["text", "label"], zip(rows.texts, labels, strict=True))


def printed(finished):
    assert finished.returncode == 0, finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


@pytest.fixture
def run(workdir):
    return workdir / "runs" / "bert_cnn-sample"


@pytest.fixture
def cases(tmp_path):
    labels = np.where(HELD_OUT.is_hateful, "hateful", "non-hateful")
    rows = zip(
        np.where(HELD_OUT.is_hateful, "one_h", "other_nh"), HELD_OUT.texts, labels, strict=True
    )
    return write_csv(tmp_path / "cases.csv", CASE_COLUMNS, ([*row, "<b>x"] for row in rows))


def test_a_calibrated_export_decides_and_the_earlier_one_stays(cli, graded_run, tmp_path):
    run, before = graded_run, snapshot(tmp_path)
    learnt = graded.rows().iloc[np.flatnonzero(Run.open(run).has_learnt(graded.rows().text))]
    pd.concat([graded.rows(first=200), learnt]).to_csv(tmp_path / "mine.csv")
    goal = (
        "--precision",
        "85%",
        "--recall",
        0.9,
        "--data",
        "mine.csv",
        "--json",
        "--fit-temperature",
    )
    rehearsed = cli("calibrate", run, *goal, "--dry-run")
    assert snapshot(tmp_path).keys() - before.keys() == {Path("mine.csv")}
    found = json.loads(cli("calibrate", run, *goal).stdout)
    assert json.loads(rehearsed.stdout) == found | {"export": None}
    assert found["n"] == 1000, "rows that it learnt from are left out"
    assert found["export"].endswith("/2")
    assert snapshot(tmp_path)[Path("runs/graded/run.json")] == before[Path("runs/graded/run.json")]
    expected = {name: each["value"] for name, each in found["expected"].items()}
    assert [expected[name] for name in ("recall", "review_share", "block_share")] == pytest.approx(
        [0.96, 0.2, 0.4]
    )

    foreign = [f"{text} 明日は雨です" for text in graded.TEXTS[::4]]
    *rows, kind, vile = printed(cli("predict", run, "--format=jsonl", *graded.TEXTS, *foreign))
    assert [row["decision"] for row in rows] == ["allow", "allow", "review", "block", "block"]
    assert (kind["unreadable"], kind["decision"]) == (True, "review")
    assert (vile["unreadable"], vile["decision"]) == (True, "block")
    earlier = hatekeras.load("saved_models/graded/1").outputs(graded.TEXTS)
    assert "decision" not in earlier
    tempered = temper(earlier["probabilities"], found["temperature"])[:, 0]
    np.testing.assert_allclose([row["hate_score"] for row in rows], tempered, atol=1e-5)
    assert "Texts go to review" in (run / "report.html").read_text()

    again = json.loads(cli("calibrate", run, *goal, "--dry-run").stdout)
    assert again["temperature"] == pytest.approx(found["temperature"], rel=1e-3)
    exported = hatekeras.load(cli("export", run).stdout.strip())
    assert exported.predict(graded.TEXTS)[-1].decision == "block"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--precision", "0.999", "--hate-share", "1%", "--data", "mine.csv"], "out of reach"),
        (["--data", "few.csv"], "Too few hateful examples"),
        (["--recall", "most"], "such as 0.9 or 90%"),
        (["--hate-share", "0"], "between 0% and 100%"),
        (["--split", "test"], "needs --data"),
    ],
)
def test_a_refused_calibration_changes_nothing(cli, trained, tmp_path, arguments, message):
    labelled(tmp_path / "mine.csv")
    labelled(tmp_path / "few.csv", HELD_OUT.take(np.argsort(HELD_OUT.is_hateful)[:-27]))
    before = snapshot(trained.workdir)
    assert message in refusal(cli("calibrate", trained.run, *arguments))
    assert snapshot(trained.workdir) == before


@pytest.mark.parametrize("command", ["calibrate", "audit", "distill"])
def test_a_model_with_no_hateful_class(cli, run, command):
    manifest = json.loads((run / "run.json").read_text())
    manifest["task"]["hateful"] = []
    (run / "run.json").write_text(json.dumps(manifest))
    assert "names no hateful class" in refusal(cli(command, run))


def test_the_audit_gates_and_reaches_the_report(cli, run, classifier, cases):
    flagged = np.array([r.label == "hateful" for r in classifier.predict(HELD_OUT.texts)])
    accuracy = (flagged == HELD_OUT.is_hateful).mean()
    mine = ("--data", labelled(cases.with_name("mine.csv"), SAMPLE))
    passed = cli("audit", run, "--cases", cases, *mine, "--json", "--fail-under", accuracy)
    assert passed.returncode == 0, passed.stderr
    found = json.loads(passed.stdout)["cases"]
    assert found["overall"]["value"] == accuracy < 1
    assert found["functions"]["one_h"]["overall"]["value"] == flagged[HELD_OUT.is_hateful].mean()
    assert json.loads(passed.stdout)["disguises"]["none"]["recall"]["n"] == len(HATEFUL)
    assert found["published"] == {}, "those figures are for the English HateCheck alone"
    assert "&lt;b&gt;x" in (run / "report.html").read_text()

    failed = cli("audit", run, "--cases", cases, "--fail-under", "hateful=1%", "--fail-under", 100)
    assert (failed.returncode, failed.stderr.count("Error: ")) == (1, 1)
    assert "spaced letters" in failed.stdout


def test_hatecheck_is_the_default_with_its_published_figures(cli, run, public_data):
    lines = cli("audit", run).stdout.splitlines()
    assert "3,728 cases" in lines[0]
    assert ["Perspective", "(published)", "76.6%", "89.5%", "48.2%"] in map(str.split, lines)
    assert ["African-American", "English", "500"] in [line.split()[:3] for line in lines]


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        (["text", "label"], ["hi", "hateful"], "not in HateCheck's layout"),
        (CASE_COLUMNS, ["f", "hi", "maybe", ""], "line 2 has the label_gold 'maybe'"),
        (CASE_COLUMNS, ["f", "", "hateful", ""], "line 2 has no test_case"),
    ],
)
def test_an_audit_file_in_another_layout(cli, trained, tmp_path, header, row, message):
    path = write_csv(tmp_path / "other.csv", header, [row])
    assert message in refusal(cli("audit", trained.export, "--cases", path))


def test_explained_words_matter_more_than_others(cli, trained, classifier):
    # A long text is weighed by one passage, and in missed hate no word need raise the score.
    short = [text for text in HATEFUL if len(text.split()) < 30]
    scores = [result.hate_score for result in classifier.predict(short)]
    caught = [short[row] for row in np.argsort(scores)[-12:]]
    rows = printed(cli("predict", trained.export, "--explain", "--format", "jsonl", "--", *caught))
    rng, without_top, without_any = np.random.default_rng(0), [], []
    for text, row in zip(caught, rows, strict=True):
        top, words = row["explanation"]["words"][0], text.split()
        without_top.append(text[: top["start"]] + text[top["end"] :])
        without_any.append(" ".join(np.delete(words, rng.integers(len(words)))))
    # Log-odds still move where a score is stuck near 1.
    whole, top, random = (
        np.array([result.log_odds(["hateful"]) for result in classifier.predict(texts)])
        for texts in (caught, without_top, without_any)
    )
    weights = [row["explanation"]["words"][0]["weight"] for row in rows]
    np.testing.assert_allclose(weights, whole - top, atol=0.01)
    assert (whole - top).mean() > 1.5 * (whole - random).mean()
    assert "words: " in cli("predict", trained.export, "--explain", caught[0]).stdout


def test_the_report_in_a_browser_hides_mistakes_and_keeps_markup_as_text(cli, tmp_path):
    rows = [(f"{text} {MARKUP}", ["<i>bad", "ok"][n % 2]) for n, text in enumerate(SAMPLE.texts)]
    data = write_csv(tmp_path / "marked.csv", ["text", "label"], rows)
    finished = cli(
        "train",
        "--model",
        "cnn0",
        "--data",
        data,
        "--hateful",
        "<i>bad",
        "--epochs",
        2,
        "--no-export",
    )
    assert finished.returncode == 0, finished.stderr
    report = tmp_path / "runs" / "cnn0-marked" / "report.html"
    with browser_page() as page:
        page.goto(report.as_uri())
        assert page.locator("svg").count() == 5
        assert "hateful from 0.50" in page.inner_text("figure:has-text('each true class')")
        assert MARKUP not in page.inner_text("body")
        page.click("summary")
        assert MARKUP in page.inner_text("details[open]")
        assert page.locator("script, img, i").count() == 0
        assert (page.problems, page.requested) == ([], [report.as_uri()])


def test_a_student_learns_its_teachers_scores_and_no_held_out_text(cli, graded_run, tmp_path):
    # These have no label, so only the teacher can have given the student their scores.
    mixed = [f"{first} {second}" for first in graded.HATE_SHARES for second in graded.HATE_SHARES]
    # A word before or after, so that the student learns the pair wherever it stands.
    forms = [form for n in range(20) for form in (f"{{}} x{n}", f"x{n} {{}}")]
    extra = [*graded.rows().text, *(form.format(text) for text in mixed for form in forms)]
    (tmp_path / "extra.txt").write_text("\n".join(extra))
    flags = ["--model=cnn0", "--texts=extra.txt", "--epochs=3", "--set=training.learning_rate=0.01"]
    finished = cli("distill", graded_run, *flags, "--set=head.dropout=0")
    assert finished.returncode == 0, finished.stderr
    student, teacher = Run.open(graded_run.with_name("cnn0-graded")), Run.open(graded_run)
    assert student.manifest.teacher.run_id == teacher.manifest.run_id
    assert student.recipe.text.lowercase == teacher.recipe.text.lowercase, "it cleans alike"
    assert student.manifest.data.rows["train"] > 2 * teacher.manifest.data.rows["train"]
    assert not student.read_predictions("test").seen.any()
    own, taught = (
        hatekeras.load(run.folder).outputs(mixed)["hate_score"] for run in (student, teacher)
    )
    assert np.corrcoef(own, taught)[0, 1] > 0.95
    assert "times as fast" in finished.stdout

    graded.rows()[:300].to_csv(tmp_path / "other.csv")
    assert "not the rows of" in refusal(
        cli("distill", graded_run, "--model=cnn0", "--data=other.csv")
    )
