"""`hatekeras reproduce --scale smoke`, on the real datasets."""

import json
import signal
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score
from support.browser import browser_page
from support.commands import refusal, running_python, snapshot, wait_until

from hatekeras.encoders.sources import find_encoder
from hatekeras.errors import UnavailableError
from hatekeras.experiments.plan import plan_experiment
from hatekeras.experiments.schema import load_experiment
from hatekeras.reports.document import Document, Grid, write_page
from hatekeras.runs.run import Run


@pytest.fixture
def smoke(cli, public_data):
    """Returns a function that gives a paper's rows, by dataset and key."""
    try:
        find_encoder("bert-tiny")
    except UnavailableError:
        pytest.skip("needs bert-tiny from Hugging Face")

    def reproduce(paper, *flags):
        finished = cli("reproduce", paper, "--scale=smoke", "--json", *flags)
        assert finished.returncode == 0, finished.stderr
        assert finished.stdout == Path(f"results/{paper}-smoke.json").read_text()
        return {(row["dataset"], row["key"]): row for row in json.loads(finished.stdout)["rows"]}

    return reproduce


def predictions_of(row, seed=0):
    return Run.open(Path("runs", row["runs"][seed])).read_predictions("test")


@pytest.mark.slow
def test_zhou_goes_on_after_ctrl_c_and_then_trains_nothing_again(smoke, tmp_path):
    command = ["-m", "hatekeras", "reproduce", "zhou", "--scale=smoke"]
    with running_python(*command, cwd=tmp_path) as process:
        wait_until(lambda: any(tmp_path.glob("runs/.*.unfinished")), process)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 130
    assert "Traceback" not in said
    assert said.index("Jobs to do: 5, which take about") < said.index("Job 1/5")
    part = snapshot(tmp_path / "pretrained")

    rows = {key: row for (_, key), row in smoke("zhou").items()}
    assert snapshot(tmp_path / "pretrained") == part
    members = [predictions_of(rows[key]) for key in ("elmo", "bert", "cnn0")]
    truth, answers = members[0].labels, sum(m.probabilities for m in members).argmax(axis=1)
    assert rows["mean"]["n"] == 1000
    assert rows["mean"]["accuracy"] == pytest.approx(np.mean(truth == answers), abs=1e-6)
    assert rows["mean"]["hateful_f1"] == pytest.approx(f1_score(truth, answers), abs=1e-6)
    (selected,) = (row for row in rows.values() if row["selected"])
    assert selected["held_out"]["validation"] == max(
        row["held_out"]["validation"] for row in rows.values()
    )
    assert "Stand-in: bert-tiny, for bert-base." in rows["bert"]["marks"]
    assert {*rows["bert"]["marks"], *rows["elmo"]["marks"]} <= set(rows["vote"]["marks"])
    assert "It lacks these members: CNN2." in rows["cnn_mean"]["marks"]

    runs = snapshot(tmp_path / "runs")
    assert smoke("zhou")["hateval-en", "mean"]["accuracy"] == rows["mean"]["accuracy"]
    assert snapshot(tmp_path / "runs") == runs
    with browser_page() as page:
        page.goto((tmp_path / "results/zhou-smoke.html").as_uri())
        cells = page.get_by_role("row", name="BERT").filter(has_text="0.623").inner_text()
        assert f"{rows['bert']['accuracy']:.3f} (" in cells
        assert (len(page.requested), page.problems) == (1, [])


@pytest.mark.slow
def test_mnassri_uses_runs_of_any_name_and_averages_the_seeds(smoke, cli, tmp_path):
    steps = plan_experiment(load_experiment("mnassri", "smoke"), tmp_path, 2).pending()
    for index, step in enumerate(steps):
        assert cli(*step.arguments, f"--name=mine{index}").returncode == 0
    row = smoke("mnassri", "--seeds=2")["davidson", "cnn"]
    assert row["runs"] == ["mine1", "mine3"]
    assert len(list(tmp_path.glob("runs/*"))) == 4
    assert not list(tmp_path.glob("saved_models/*"))
    splits = [predictions_of(row, seed) for seed in range(2)]
    scores = [f1_score(split.labels, split.predicted, average="macro") for split in splits]
    assert row["macro_f1"] == pytest.approx(fmean(scores), abs=1e-6)
    assert row["spreads"]["macro_f1"] == pytest.approx(stdev(scores), abs=1e-6)
    precisions = [
        precision_score(split.labels, split.predicted, average="macro", zero_division=0)
        for split in splits
    ]
    assert row["macro_precision"] == pytest.approx(fmean(precisions), abs=1e-6)
    assert (
        f"{fmean(scores):.3f} ± {stdev(scores):.3f}" in Path("results/mnassri-smoke.md").read_text()
    )

    message = refusal(cli("reproduce", "mnassri", "--scale=smoke", "--seeds=3", "--no-training"))
    assert "no finished run" in message


def test_without_training_it_names_the_jobs_that_are_left(cli, public_data):
    finished = cli("reproduce", "mitre", "--scale=smoke", "--system=ngrams", "--no-training")
    assert "no finished run" in refusal(finished)
    assert "none is started: mitre-smoke-ngrams-hateval-en." in finished.stderr


@pytest.mark.slow
def test_mitre_scores_the_official_test_set_and_task_a_from_five_classes(smoke):
    assert list(smoke("mitre", "--data=hateval-es")) == [("hateval-es", "ngrams_c4")]
    assert [path.name for path in Path("runs").iterdir()] == ["mitre-smoke-ngrams_c4-hateval-es-b"]
    rows = smoke("mitre")
    assert rows["hateval-en", "ensemble"]["n"] == 2970
    assert len(rows["hateval-en", "ensemble"]["details"]["ablation"]) == 2
    spanish = rows["hateval-es", "ngrams_c4"]
    five = predictions_of(spanish)
    expected = f1_score(five.labels > 0, five.predicted > 0, average="macro")
    assert spanish["macro_f1"] == pytest.approx(expected, abs=1e-6)
    text = Path("results/mitre-smoke.md").read_text()
    assert "| 'w:" in text or "| 'c:" in text
    assert "BiLSTM (not run)" in text


def test_with_no_dataset_it_says_so_and_makes_nothing(cli, tmp_path):
    assert "datasets could be had" in refusal(cli("reproduce", "zhou"))
    assert not list(tmp_path.iterdir())


def test_a_dataset_that_the_paper_lacks_is_refused_with_those_that_it_has(cli):
    assert "'davidson', 'dho'" in refusal(cli("reproduce", "mnassri", "--data=olid"))


def test_a_job_that_fails_ends_it(cli, public_data, tmp_path):
    (tmp_path / "pretrained/elmo-smoke").mkdir(parents=True)
    assert "zhou-smoke-elmo-hateval-en failed" in refusal(cli("reproduce", "zhou", "--scale=smoke"))


def test_a_piece_of_a_tweet_stays_text(tmp_path):
    document = Document("Title", [], [Grid("Features", "", [{"": "a|<b>*c*\n _d_e"}])], [])
    assert document.markdown().splitlines()[-1] == r"| a\|\<b\>\*c\*\\n \_d_e |"
    write_page(tmp_path / "page.html", "document.html", document=document)
    assert "&lt;b&gt;" in (tmp_path / "page.html").read_text()


def test_a_dataset_that_the_scale_leaves_out_is_refused_with_the_reason(smoke, cli, tmp_path):
    message = refusal(cli("reproduce", "mnassri", "--scale=smoke", "--data=dho"))
    assert "not trained at smoke scale. Give --data one of 'davidson'." in message
    assert not list(tmp_path.iterdir())
