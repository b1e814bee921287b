import json
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hatekeras
from hatekeras import HatekerasError

pytestmark = pytest.mark.spark

SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}
TEXTS = [f"go away {'now ' * count}" for count in range(40)] + ["", "ÉL dijo &amp; 😡", "a\0b"]


@pytest.fixture(scope="module", autouse=True)
def loopback():
    import pyspark

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        yield


@pytest.fixture(scope="module")
def spark(loopback):
    from pyspark.sql import SparkSession

    session = SparkSession.builder.config(map=SETTINGS).getOrCreate()
    yield session
    session.stop()


def test_the_example_gives_the_scores_of_predict(cli, trained, tmp_path):
    pq.write_table(pa.table({"id": range(len(TEXTS)), "comment": TEXTS}), tmp_path / "in.parquet")
    example = Path(__file__).parents[1] / "examples" / "score_parquet.py"
    command = [Path(sys.executable).with_name("spark-submit")]
    command += [part for item in SETTINGS.items() for part in ("--conf", "=".join(item))]
    command += [example, trained.run, "in.parquet", "out", "--text-column", "comment"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert finished.returncode == 0, finished.stderr[-3000:]

    lines = cli("predict", trained.run, "--input", "in.parquet", "--format", "jsonl").stdout
    rows = pq.read_table(tmp_path / "out").sort_by("id").to_pylist()
    for row, expected in zip(rows, map(json.loads, lines.splitlines()), strict=True):
        assert (row["comment"], row["label"]) == (expected["comment"], expected["label"])
        assert row["hate_score"] == pytest.approx(expected["hate_score"], abs=1e-6)
        assert dict(row["scores"]) == pytest.approx(expected["scores"], abs=1e-6)


def test_bad_rows_are_marked_and_each_process_loads_once(spark, trained):
    from hatekeras.spark import add_scores

    texts = [None, b"x" * 100_001, b"not \xff UTF-8", *(text.encode() for text in TEXTS)]
    frame = spark.createDataFrame(
        [(*row, "ok") for row in enumerate(texts)], ["id", "a.b", "Label"]
    )
    frame = frame.withColumn("a.b", frame["`a.b`"].cast("string")).repartition(12)
    scored = add_scores(frame, trained.export, "a.b")
    assert scored.columns[:4] == ["id", "a.b", "input_Label", "label"]
    null, long, *others = sorted(scored.drop("a.b").collect())
    assert (null.error, null.label, null.hate_score) == ("The text is null.", None, None)
    assert ("over the limit" in long.error, long.scores) == (True, None)
    assert [row.error for row in others] == [None] * (1 + len(TEXTS))

    def loads(batches):
        import os

        import pandas as pd

        from hatekeras.spark import _load

        list(batches)
        yield pd.DataFrame([(os.getppid(), *_load.cache_info()[:2])])

    probed = spark.range(12, numPartitions=12).mapInPandas(loads, "a long, hits long, loads long")
    counts = [row for row in probed.collect() if row.loads]
    assert {row.loads for row in counts} == {1}
    assert len({row.a for row in counts}) == 2
    assert max(row.hits for row in counts) > 1


def test_a_missing_column_is_refused_on_the_driver(spark, trained):
    from hatekeras.spark import add_scores

    with pytest.raises(HatekerasError, match="Did you mean 'texts'"):
        add_scores(spark.createDataFrame([("a",)], ["texts"]), trained.export)


@pytest.mark.parametrize("engine", [None, "tensorflow"])
def test_a_ready_model_is_sent_for_either_engine(spark, engine):
    from hatekeras.spark import add_scores

    frame = spark.createDataFrame([(text,) for text in TEXTS[:3]], "text string").coalesce(1)
    scores = [row.hate_score for row in add_scores(frame, "moderator", engine=engine).collect()]
    expected = hatekeras.load("moderator", engine).outputs(TEXTS[:3])["hate_score"]
    assert scores == pytest.approx(expected, abs=1e-6)


def test_a_policy_and_its_sections_reach_the_executors(spark):
    from hatekeras.spark import add_scores

    policy = {"sections": {"7": {"words": {"block": ["followers"]}}}}
    rows = [("buy f0llowers", 7), ("buy f0llowers", 8), ("buy f0llowers", None)]
    frame = spark.createDataFrame(rows, "text string, forum int").coalesce(1)
    scored = add_scores(frame, "moderator", policy=policy, section_column="forum").collect()
    assert [(row.decision, row.decided_by, row.section) for row in scored] == [
        ("block", "word:followers", "7"),
        ("allow", None, "8"),
        ("allow", None, None),
    ]
