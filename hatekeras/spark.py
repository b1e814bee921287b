"""Scores a Spark DataFrame. Needs the extra `spark`."""

import atexit
import functools
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from pyspark import SparkContext, SparkFiles, TaskContext
from pyspark.sql import DataFrame, functions

import hatekeras
from hatekeras.api.load import export_of
from hatekeras.api.locating import find_model
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.runtime import EngineName
from hatekeras.scoring.result import Result, fields_of, rename_clashing_columns

if TYPE_CHECKING:
    from hatekeras.scoring.classifier import Classifier

__all__ = ["add_scores"]

_SPARK_TYPES = {
    str | None: "string",
    float | None: "float",
    bool | None: "boolean",
    dict[str, float] | None: "map<string, float>",
}
_NULL = Result(error="The text is null.")


def add_scores(
    frame: DataFrame,
    model: str | os.PathLike[str],
    text_column: str = "text",
    engine: EngineName | None = None,
) -> DataFrame:
    """Returns `frame` with the columns that `predict --format jsonl` adds.

    A null or oversized text gets an `error` and null scores. An input column with the name of a
    result column is kept as `input_<name>`.

    Args:
        frame: Any DataFrame with a column of texts.
        model: A ready model, an export, or a run that has one. It is sent to the executors.
        text_column: The name of that column.
        engine: `onnx` or `tensorflow`, as in `hatekeras.load`.

    Raises:
        HatekerasError: If the model or the column is not there.
    """
    found = find_model(model, engine)
    found.require_servable()
    engine, fields = found.manifest.engine, fields_of(found.manifest, decides=True, explains=False)
    types = {name: _SPARK_TYPES[kind] for name, kind in fields.items()}
    if text_column not in frame.columns:
        hint = suggest(text_column, frame.columns, f"Its columns are {quoted(frame.columns)}.")
        raise HatekerasError(f"The DataFrame has no column {text_column!r} of texts. {hint}")
    context = frame.sparkSession.sparkContext
    archive = _send(context, found.folder, found.manifest.model_dump_json(), engine)

    def score(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        for texts in batches:
            is_null = texts.isna()
            scored = iter(_load(archive, engine).predict(map(bytes, texts[~is_null])))
            results = [_NULL if absent else next(scored) for absent in is_null]
            yield pd.DataFrame(map(vars, results), columns=list(types))

    schema = ", ".join(f"{name} {kind}" for name, kind in types.items())
    # Spark's column names are case-insensitive.
    ours = {name for name in frame.columns if name.lower() in types}
    names = list(rename_clashing_columns(dict.fromkeys(frame.columns), ours))
    renamed = frame.toDF(*names)
    name = names[frame.columns.index(text_column)]
    column = functions.col(f"`{name.replace('`', '``')}`")
    # As bytes, since invalid UTF-8 would fail on the way to Python.
    results = functions.pandas_udf(score, schema)(column.cast("string").cast("binary"))
    together = f"scores_{uuid.uuid4().hex}"
    return renamed.withColumn(together, results).select("*", f"{together}.*").drop(together)


@functools.cache
def _send(context: SparkContext, folder: Path, manifest: str, engine: EngineName) -> str:
    """Ships an export once, and returns the name under which executors unpack it."""
    # The archive must last until exit, because executors that join later fetch it too.
    staging = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, staging, ignore_errors=True)
    # A damaged model is refused here, and not on every executor.
    with export_of(find_model(folder, engine)) as export:
        name = f"{staging}/hatekeras-{uuid.uuid4().hex}"
        archive = shutil.make_archive(name, "zip", export.folder)
    context.addArchive(archive)
    return Path(archive).name


@functools.lru_cache(maxsize=2)
def _load(archive: str, engine: EngineName) -> "Classifier":
    # Each task is a separate process, so it must not take all of the machine's cores.
    if task := TaskContext.get():
        for name in ("TF_NUM_INTRAOP_THREADS", "HATEKERAS_THREADS"):
            os.environ.setdefault(name, str(task.cpus()))
    return hatekeras.load(SparkFiles.get(archive), engine)
