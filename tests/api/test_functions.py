"""The Python interface, as a notebook uses it."""

import json
import logging
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from support import graded
from support.commands import run_python

import hatekeras
from hatekeras import HatekerasError
from hatekeras.data.loading import load_data
from hatekeras.data.splits import assign_folds
from hatekeras.files.tables.table import DataOptions, FrameSource

pytestmark = pytest.mark.usefixtures("plain_graphs")


@pytest.fixture
def fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(data=None, **arguments):
        data = graded.rows() if data is None else data
        return hatekeras.fit(
            "ngrams", data, settings=graded.SETTINGS, **{"no_export": True} | arguments
        )

    return run


def test_a_dataframe_gives_the_numbers_that_the_commands_give(fit, cli, graded_run):
    def command(*arguments):
        return json.loads(cli(*arguments, "--json").stdout)

    run, stored = fit(no_export=False), command("evaluate", graded_run, "--data=graded.csv")
    named = {"data": "graded"}
    assert run.metrics["test"].model_dump(mode="json") | named == stored
    for model, data in ((run, graded.rows()), (run, "graded.csv"), (graded_run, graded.rows())):
        assert hatekeras.evaluate(model, data).model_dump(mode="json") | named == stored

    assert run.predict(["a vile post"])[0].decision is None
    graded.rows(200).to_csv("new.csv")
    expected = command(
        "calibrate", graded_run, "--data=new.csv", "--recall=80%", "--hate-share=2%", "--dry-run"
    )
    found = hatekeras.calibrate(run, graded.rows(200), recall=0.8, hate_share=0.02)
    assert found.model_dump(mode="json") | {"data": "new", "export": None} == expected
    assert found.export == run.export_path
    assert run.predict(["a vile post"])[0].decision == "review"
    assert pickle.loads(pickle.dumps(run)).predict(graded.TEXTS) == run.predict(graded.TEXTS)


def test_a_run_stays_itself_when_its_name_is_trained_again(fit):
    first, second = fit(limit=100), fit(limit=200)
    assert (first.path.name, second.path.name) == ("ngrams-dataframe@1", "ngrams-dataframe")
    assert list(hatekeras.compare([first, second]).models) == [first.path.name, second.path.name]


def test_a_frames_own_types_and_gaps(fit):
    frame = graded.rows().rename(columns={"text": 7})
    frame["label"] = pd.array(frame["label"] == "hateful", "Int64")
    frame.loc[0, "label"], frame.loc[1, 7] = pd.NA, np.nan
    run = fit(frame.set_axis([0] * len(frame)), text_column=7, map={1: "hate", 0: "fine"})
    manifest = json.loads((run.path / "run.json").read_text())
    assert (sum(manifest["data"]["rows"].values()), manifest["task"]["hateful"]) == (998, ["hate"])


def test_progress_shows_once_and_results_print(fit, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler()])
    frame = graded.rows().replace("not_hateful", "<b>fine")
    run = fit(frame)
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("Training ngrams-dataframe")) == ("", 1)
    for result in (run, run.metrics["test"]):
        macro_f1 = f"{run.metrics['test'].macro_f1:.4f}"
        assert macro_f1 in str(result)
        assert f"<td>{macro_f1}</td>" in result._repr_html_()
    assert "&lt;b&gt;fine" in run.metrics["test"]._repr_html_()
    assert logging.getLogger("hatekeras").handlers == []


def test_a_run_with_folds_reports_its_cross_validation(tmp_path):
    frame = graded.rows().assign(author=np.arange(1000) // 25)
    settings = graded.SETTINGS | {"training.folds": 2}
    run = hatekeras.fit(
        "ngrams", frame, group_column="author", settings=settings, workdir=tmp_path, no_export=True
    )
    rows = pd.read_csv(run.path / "predictions/out_of_fold.csv")
    threshold = json.loads((run.path / "run.json").read_text())["threshold"]
    truth, answers = rows["label"] == "hateful", rows["score_hateful"] >= threshold
    pooled = run.metrics["out_of_fold"]
    assert pooled.n == len(rows) == 1000 - run.metrics["test"].n - run.metrics["validation"].n
    assert pooled.macro_f1 == pytest.approx(f1_score(truth, answers, average="macro"))

    options = DataOptions(group_column=("author",))
    training = load_data([FrameSource(frame)], options, "standard").split("train")
    by_fold = (truth == answers).groupby(assign_folds(training, 2)).mean()
    spread = hatekeras.TrainedRun(run.path).over_folds["accuracy"]
    assert (spread.mean, spread.deviation) == pytest.approx((by_fold.mean(), by_fold.std()))
    for shown in ("dataframe out_of_fold", f"{pooled.macro_f1:.4f}", "of 2 folds", str(spread)):
        assert shown in str(run)

    page = " ".join((run.path / "report.html").read_text().split())
    for shown in ("rows of “dataframe”", "the same “author”", "with 2 folds"):
        assert shown in page
    assert f"standard deviation of {run.over_folds['macro_f1'].deviation:.3f}" in page
    assert "epoch" not in page


def test_a_grouped_file_keeps_its_test_rows_when_pandas_reads_it(fit):
    authors = [str(n // 25) if n % 15 else "" for n in range(1000)]
    graded.rows().assign(author=authors).to_csv("posts.csv", index=False)
    run, frame = fit("posts.csv", group_column="author"), pd.read_csv("posts.csv")
    assert frame["author"].dtype == float
    found = hatekeras.evaluate(run, frame)
    assert (found.split, found.caveats) == ("test", ())
    assert found.confusion_matrix == run.metrics["test"].confusion_matrix

    changed = hatekeras.evaluate(run, frame.drop(columns="author"))
    assert changed.n == run.metrics["test"].n + run.metrics["validation"].n
    assert "may include its validation rows" in str(changed)


def test_each_influential_feature_stands_beside_the_class_that_it_points_to(fit):
    run = fit(graded.rows().replace({"hateful": "hate", "not_hateful": "ok"}))
    rows = [line.split() for line in str(run).splitlines() if line.startswith("'w:")]
    classes = {feature: label for feature, label, *_ in rows}
    assert (classes["'w:vile'"], classes["'w:kind'"]) == ("hate", "ok")
    assert min(float(row[2]) for row in rows) >= 0


def test_mistakes(fit):
    with pytest.raises(TypeError, match="Did you mean 'label_column'"):
        fit(label_colum="x")
    with pytest.raises(TypeError, match="or a DataFrame, got dict"):
        fit({"text": ["a"]})
    with pytest.raises(HatekerasError, match="as in `hateful='1'`"):
        fit(graded.rows().assign(label=[0, 1] * 500))
    with pytest.raises(HatekerasError, match="Did you mean 'mean'"):
        hatekeras.ensemble(["a", "b"], rule="meen")
    with pytest.raises(HatekerasError, match="Did you mean 'mirrored'"):
        fit(strategy="mirror")


def test_importing_and_loading_start_no_tensorflow(graded_run, tmp_path):
    program = """
import sys, hatekeras
assert "numpy" not in sys.modules
[getattr(hatekeras, name) for name in hatekeras.__all__]
print(hatekeras.load("runs/graded").classes, hatekeras.TrainedRun("runs/graded").metrics["test"].n)
assert "tensorflow" not in sys.modules
"""
    finished = run_python("-c", program, cwd=tmp_path)
    assert finished.stdout == "('hateful', 'not_hateful') 100\n", finished.stderr
    assert finished.returncode == 0
