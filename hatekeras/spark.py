"""Scores a Spark DataFrame. Needs the extra `spark`."""

import atexit
import copy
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
from pyspark.sql import Column, DataFrame, functions

import hatekeras
from hatekeras.api.load import export_of, judge_of
from hatekeras.api.locating import find_model
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.policy.loading import PolicySource, load_policy
from hatekeras.runtime import EngineName
from hatekeras.scoring.engines import needs_whole_network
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
    *,
    policy: PolicySource = None,
    section_column: str | None = None,
) -> DataFrame:
    """Returns `frame` with the columns that `predict --format jsonl` adds.

    A null or oversized text gets an `error` and null scores. An input column with the name of a
    result column is kept as `input_<name>`.

    Args:
        frame: Any DataFrame with a column of texts.
        model: A ready model, an export, or a run that has one. It is sent to the executors.
        text_column: The name of that column.
        engine: `onnx` or `tensorflow`, as in `hatekeras.load`.
        policy: A site's own rules, as in `hatekeras.load`. Only the driver reads the file.
        section_column: The column that names each text's section of the policy.

    Raises:
        HatekerasError: If the model or a column is not there, or the policy has a mistake.
    """
    found = find_model(model, engine)
    found.require_servable()
    engine, judge = found.manifest.engine, judge_of(found, load_policy(policy))
    fields = fields_of(found.manifest, decides=True, has_policy=bool(judge.policy), explains=False)
    types = {name: _SPARK_TYPES[kind] for name, kind in fields.items()}
    for name, content in ((text_column, "texts"), (section_column, "sections")):
        if name is not None and name not in frame.columns:
            hint = suggest(name, frame.columns, f"Its columns are {quoted(frame.columns)}.")
            raise HatekerasError(f"The DataFrame has no column {name!r} of {content}. {hint}")
    whole_network = needs_whole_network(found.manifest, judge)
    context = frame.sparkSession.sparkContext
    archive = _send(context, found.folder, found.manifest.model_dump_json(), engine)

    def score(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.DataFrame]:
        # The loaded model is shared with later tasks, which may have another policy.
        classifier = copy.copy(_load(archive, engine))
        classifier.judge = judge
        classifier = classifier.without_exits() if whole_network else classifier
        for texts, sections in batches:
            is_null = texts.isna()
            given = map(bytes, texts[~is_null])
            scored = iter(classifier.predict(given, section=sections[~is_null]))
            results = [_NULL if absent else next(scored) for absent in is_null]
            yield pd.DataFrame(map(vars, results), columns=list(types))

    schema = ", ".join(f"{name} {kind}" for name, kind in types.items())
    # Spark's column names are case-insensitive.
    ours = {name for name in frame.columns if name.lower() in types}
    names = list(rename_clashing_columns(dict.fromkeys(frame.columns), ours))
    renamed = frame.toDF(*names)

    def column(original: str) -> Column:
        name = names[frame.columns.index(original)]
        return functions.col(f"`{name.replace('`', '``')}`").cast("string")

    sections = column(section_column) if section_column else functions.lit("")
    # Texts are passed as bytes, since invalid UTF-8 would fail on the way to Python.
    results = functions.pandas_udf(score, schema)(column(text_column).cast("binary"), sections)
    together = f"scores_{uuid.uuid4().hex}"
    return renamed.withColumn(together, results).select("*", f"{together}.*").drop(together)


@functools.cache
def _send(context: SparkContext, folder: Path, manifest: str, engine: EngineName) -> str:
    """Ships an export once, and returns the name under which executors unpack it."""
    # The archive must last until exit, because executors that join later fetch it too.
    staging = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, staging, ignore_errors=True)
    # Opening the export on the driver reports a damaged model once, instead of on every executor.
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
