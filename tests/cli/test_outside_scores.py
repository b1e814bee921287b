"""`compare` sets the scores of a system that is not a hatekeras model beside a model's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.data.loading import load_data
from hatekeras.evaluation.outside_scores import OutsideScores
from hatekeras.files.tables.table import DataOptions, FrameSource

MODEL = Path(__file__).parents[1] / "fixtures/format_2/onnx/site"
SAMPLE = load_dataset("sample").split("test")
ROWS = pd.DataFrame({"text": SAMPLE.texts + " ok", "hate": SAMPLE.is_hateful.astype(int)})
ROWS = ROWS.assign(id=ROWS.index + 100).sample(frac=1, random_state=0)
SCORES = np.round(0.3 * ROWS.hate.to_numpy() + 0.7 * np.random.default_rng(0).random(len(ROWS)), 3)
SCORED = ROWS.assign(score=SCORES)
AREA = roc_auc_score(ROWS.hate, SCORES)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cells(found):
    (column,) = found.columns.values()
    return column.cells


def test_each_way_to_give_scores_gives_the_same_figures():
    by_id = SCORED[["id", "score"]][::-1].astype(float)
    by_id.loc["total"] = [np.nan, SCORES.sum()]
    by_id.to_csv("ids.csv", index=False, sep=";", decimal=",")
    SCORED[["score"]].to_csv("order.csv", index=False)
    SCORED[["text", "score"]][::-1].to_json("texts.jsonl", orient="records", lines=True)
    SCORED[["id", "score"]][::-1].to_json("ids.jsonl", orient="records", lines=True)
    scores = {
        "array": SCORES,
        "list": SCORES.tolist(),
        "keras": SCORES[:, None],
        "series": SCORED.score,
        "frame": SCORED[["text", "score"]][::-1].rename(columns={"score": "svm"}),
        **{name: name for name in ("ids.csv", "order.csv", "texts.jsonl", "ids.jsonl")},
    }
    own, *outside = cells(hatekeras.compare([MODEL], ROWS, scores=scores)).values()
    assert outside == [outside[0]] * len(scores)
    cell = outside[0]
    assert cell.roc_auc == pytest.approx(AREA)
    assert cell.macro_f1.mean == pytest.approx(f1_score(ROWS.hate, SCORES >= 0.5, average="macro"))
    assert cell.auc_gain.difference == pytest.approx(AREA - own.roc_auc)
    assert (own.auc_gain, cell.learnt) == (None, "outside")


def matched(scores, data):
    """Returns the scores in the order of `data`, and their key. Each is a DataFrame or a path."""
    scores, data = (each if isinstance(each, str) else FrameSource(each) for each in (scores, data))
    rows = load_data([data], DataOptions(), "standard")
    found = OutsideScores({"svm": scores}, [], None, DataOptions()).of_rows(rows, data)["svm"]
    return found.scores.tolist(), found.key


def saved(frame, name, **options):
    frame.to_csv(name, **options)
    return name


@pytest.mark.parametrize("key", ["comment_id", "postId", "url"])
def test_shuffled_scores_are_matched_by_any_key_that_both_tables_have(key):
    table = SCORED.rename(columns={"id": key}).assign(author_id=np.arange(len(ROWS)) % 3)
    data, scores = table.drop(columns="score"), table[["author_id", key, "score"]][::-1]
    expected = (SCORES.tolist(), repr(key))
    # Each file gets an index of its own, which must not win over the key.
    files = [saved(t.reset_index(drop=True), n) for t, n in ((scores, "s.csv"), (data, "d.csv"))]
    assert matched(*files) == expected
    assert matched(scores.set_index(key), data) == expected


def test_an_id_that_starts_again_in_each_split_is_no_key():
    half = len(ROWS) // 2
    data = ROWS.assign(id=np.arange(len(ROWS)) % half, split=np.repeat(["train", "test"], half))
    scores = data[["id"]].assign(score=SCORES)
    found = cells(hatekeras.compare([MODEL], data, scores=scores))["outside"]
    assert found.roc_auc == pytest.approx(roc_auc_score(ROWS.hate[half:], SCORES[half:]))


def test_a_pandas_index_is_a_key_only_if_both_tables_have_it():
    data, scores = ROWS.drop(columns="id"), SCORED[["score"]][::-1]
    for each in (scores, saved(scores, "s.csv"), pd.read_csv("s.csv")):
        assert matched(each, data) == (SCORES.tolist(), "index")
        assert matched(each, saved(data, "d.csv")) == (SCORES.tolist(), "index")
        with pytest.raises(hatekeras.HatekerasError, match=r"not share.*sort_index"):
            matched(each, saved(data, "bare.csv", index=False))
    numbered = saved(pd.DataFrame({"score": SCORES}), "numbered.csv")
    assert matched(numbered, "bare.csv") == (SCORES.tolist(), "order")
    with pytest.raises(hatekeras.HatekerasError, match="not share"):
        matched(numbered, "d.csv")


def test_only_scores_that_were_matched_by_order_get_a_note():
    beside = pd.DataFrame({"label": ROWS.hate, "other": 1 - SCORES, "score": SCORES})
    scores = {"array": SCORES, "ids": SCORED[["id", "score"]]}
    scores["table"] = saved(beside, "table.csv", index=False)
    found = hatekeras.compare([MODEL], ROWS, scores=scores)
    assert "'array', 'table' have no texts or ids, so they were matched by order" in str(found)


def test_scores_follow_their_rows_when_others_are_left_out(cli):
    rows = ROWS.assign(toxicity=SCORES, split=["train", "test", "test"] * (len(ROWS) // 3))
    rows.iloc[1, rows.columns.get_loc("text")] = ""
    rows.iloc[2, rows.columns.get_loc("toxicity")] = np.nan
    rows.to_csv("mine.csv", index=False)
    command = ("compare", MODEL, "--data=mine.csv", "--score-column=toxicity")
    found = json.loads(cli(*command, "--json").stdout)
    kept, column = rows[3:].query("split == 'test'"), found["columns"]["mine"]
    assert column["n"] == len(kept)
    cell = column["cells"]["toxicity"]
    assert cell["roc_auc"] == pytest.approx(roc_auc_score(kept.hate, kept.toxicity))
    printed = cli(*command).stdout
    assert f"no score for them: 1 of {len(kept) + 1}" in printed
    assert f"{cell['auc_gain']['difference']:+.3f} (" in printed.partition("DeLong")[2]


def test_a_named_dataset_is_matched_by_text_and_margins_need_a_threshold(cli):
    margins = np.where(SAMPLE.is_hateful, -1, -3)
    pd.DataFrame({"comment": SAMPLE.texts + " ", "svm": margins}).to_csv("svm.csv", index=False)
    command = ("compare", MODEL, "--data=sample", "--scores=svm.csv", "--json")
    assert "--score-threshold" in cli(*command).stderr
    found = json.loads(cli(*command, "--score-threshold=-2").stdout)
    assert found["columns"]["sample"]["cells"]["svm"]["macro_f1"]["mean"] == 1


def test_a_dotted_name_reaches_into_a_record():
    pairs = zip(SAMPLE.texts, np.linspace(0, 1, len(SAMPLE)), strict=True)
    lines = (json.dumps({"text": t, "answer": {"TOXICITY": {"value": s}}}) for t, s in pairs)
    Path("api.jsonl").write_text("\n".join(lines))
    outside = OutsideScores({"api": "api.jsonl"}, ["answer.TOXICITY.value"], None, DataOptions())
    assert outside.of_rows(SAMPLE, "sample")["api"].scores == pytest.approx(
        np.linspace(0, 1, len(SAMPLE))
    )


def test_scores_of_the_wrong_class_get_a_note():
    found = hatekeras.compare([MODEL], ROWS, scores=1 - SCORES)
    assert "outside ranks worse than chance" in str(found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": SCORES[1:]}, f"has {len(ROWS) - 1} scores"),
        ({"scores": np.stack([SCORES, SCORES], 1)}, "the hateful class's column"),
        ({"scores": pd.Series(SCORES)}, "another index"),
        ({"scores": SCORED[["id", "score"]].rename(columns={"id": "key"})}, "drop 'key'"),
        (
            {
                "scores": SCORED[["score"]].assign(user=np.arange(len(ROWS)) % 3),
                "data": ROWS.assign(user=np.arange(len(ROWS)) % 2),
            },
            "differ in the column 'user'",
        ),
        ({"scores": [*SCORES[1:], "error"]}, "'error' in the column"),
        ({"scores": SCORED.assign(text="other")}, "no score for any"),
        ({"scores": ROWS[["text", "hate"]]}, "no column with a usual name"),
        ({"scores": SCORED, "score_column": "svm"}, "has the column 'svm'"),
        ({"scores": {"site": SCORES}}, "both a model and outside scores"),
        ({"score_column": "hate"}, "both the labels and the scores"),
        ({"scores": SCORES, "data": "sample"}, "have no texts"),
        ({"scores": SCORES, "data": [ROWS, ROWS[::-1]]}, "have no texts"),
        ({"score_column": "score", "data": "sample"}, "one table of your own"),
        ({"scores": SCORES, "data": None}, "need the labelled rows"),
    ],
)
def test_scores_that_cannot_be_matched_are_refused(arguments, message):
    with pytest.raises(hatekeras.HatekerasError, match=message):
        hatekeras.compare([MODEL], **{"data": ROWS} | arguments)
