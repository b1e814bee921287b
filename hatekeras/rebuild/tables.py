"""Gathers a stage's training texts and their targets into one table."""

from pathlib import Path

import numpy as np
import pandas as pd

from hatekeras.data.catalog import load_dataset
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import duplicate_key
from hatekeras.rebuild.composing import compose
from hatekeras.rebuild.labelling import ATTRIBUTES, labelled
from hatekeras.rebuild.pools import pool_of
from hatekeras.rebuild.schema import Stage
from hatekeras.rebuild.teachers import Teacher


def training_table(
    stage: Stage,
    datasets: dict[str, Corpus],
    corpus: Corpus,
    workdir: Path,
    seed: str,
    earlier: Path | None,
    cases: list[str],
) -> pd.DataFrame:
    """Of `datasets`, only `corpus`'s training rows count.

    Args:
        earlier: The stage before.
        cases: The test suites that no composed text may be in.
    """
    allowed = set(corpus.split("train").ids)
    pools = {
        name: pool_of(dataset.take(np.array([row in allowed for row in dataset.ids])))
        for name, dataset in datasets.items()
    }
    parts = [pools[name].head(count) for name, count in stage.rows.items()]
    for name, count in stage.mined.items():
        rest = pools[name].iloc[stage.rows[name] :]
        parts.append(hardest(rest, count, Teacher(str(earlier), workdir), stage.searched.get(name)))
    rows = pd.concat(parts, ignore_index=True)
    taught = _taught(rows, stage.attribute_teacher, stage.scored, ATTRIBUTES, workdir)
    rows = compose(with_few_harmless(labelled(rows, taught), stage.harmless), stage.composed, seed)
    # A composed text may happen to be one that the model is measured on.
    held_out = {*corpus.take(corpus.splits != "train").duplicate_keys}
    held_out |= {key for name in cases for key in load_dataset(name).duplicate_keys}
    is_held_out = rows["text"].map(duplicate_key).isin(held_out)
    rows = rows[~(rows["source"].isin(stage.composed) & is_held_out)]
    judged = _taught(rows, stage.hate_teacher, stage.judged, ["hate"], workdir)["hate"]
    return rows.assign(hate=pd.concat([rows["hate"], judged], axis=1).mean(axis=1))


def with_few_harmless(rows: pd.DataFrame, counts: dict[str, int]) -> pd.DataFrame:
    """Leaves a source's label of no hate on its first `counts` civil rows alone."""
    is_civil = rows["is_civil"].astype(bool)
    is_kept = is_civil & (is_civil.groupby(rows["source"]).cumsum() <= rows["source"].map(counts))
    is_dropped = rows["source"].isin(counts) & (rows["hate"] == 0) & ~is_kept
    return rows.assign(hate=rows["hate"].mask(is_dropped))


def hardest(pool: pd.DataFrame, count: int, model: Teacher, among: int | None) -> pd.DataFrame:
    """Returns those of the first `among` civil rows that `model` finds most hateful."""
    civil = pool[pool["is_civil"].astype(bool)].iloc[:among]
    order = np.argsort(-model.scores(civil["text"])["hate"].to_numpy(), kind="stable")
    return civil.iloc[order[:count]].assign(source="mined")


def _taught(
    rows: pd.DataFrame, model: str | None, counts: dict[str, int], outputs: list[str], workdir: Path
) -> pd.DataFrame:
    """Returns a teacher's scores for the first `counts` rows of each source, and NaN for others."""
    taught = pd.DataFrame(np.nan, rows.index, outputs)
    if model:
        is_asked = rows.groupby("source").cumcount() < rows["source"].map(counts)
        scores = Teacher(model, workdir).scores(rows["text"][is_asked])
        taught.loc[is_asked] = scores[outputs].to_numpy()
    return taught
