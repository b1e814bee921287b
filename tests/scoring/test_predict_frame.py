from pathlib import Path

import pandas as pd
import pytest

import hatekeras

MODEL = Path(__file__).parents[1] / "fixtures/format_2/onnx/site"
POLICY = {"sections": {"kids": {"words": {"block": ["morning"]}}}}


def test_the_frame_has_the_columns_and_values_of_the_commands_csv(cli):
    texts = ["good morning", "they should all be thrown out"]
    assert cli("predict", MODEL, *texts, "--output=scored.csv").returncode == 0
    written = pd.read_csv("scored.csv").drop(columns="text")
    frame = hatekeras.load(MODEL).predict_frame(texts)
    assert {"label", "hate_score", "score_hateful", "decision"} <= set(frame.columns)
    pd.testing.assert_frame_equal(frame, written.astype(frame.dtypes))


def test_a_series_keeps_its_index_and_a_gap_keeps_its_row():
    index = pd.Index(["c9", "c2", "c2"], name="id")
    texts = pd.Series(["good morning", None, "good morning"], index)
    classifier = hatekeras.load(MODEL, policy=POLICY)
    frame = classifier.predict_frame(texts, section=["kids", "kids", None])
    assert frame.index.identical(index)
    assert frame["hate_score"].isna().tolist() == [False, True, False]
    assert frame["error"].notna().tolist() == [False, True, False]
    assert frame["decided_by"].iloc[0] == "word:morning"
    assert frame["hate_score"].iloc[2] == pytest.approx(classifier.predict(texts)[2].hate_score)
    assert len(frame[~frame["unreadable"]]) == 2

    empty = classifier.predict_frame([])
    assert empty.empty
    assert empty.dtypes.equals(frame.dtypes)
