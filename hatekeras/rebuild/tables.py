"""Gathers a stage's training texts and their targets into one table."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from hatekeras.data.corpus import Corpus
from hatekeras.rebuild.composing import compose
from hatekeras.rebuild.labelling import ATTRIBUTES, labelled
from hatekeras.rebuild.leaks import HeldOutTexts
from hatekeras.rebuild.pools import pool_of
from hatekeras.rebuild.schema import Stage, dataset_of
from hatekeras.rebuild.teachers import Teacher
from hatekeras.rebuild.written import relabelled_rows, written_rows

logger = logging.getLogger(__name__)


def training_table(
    stage: Stage,
    datasets: dict[str, Corpus],
    corpus: Corpus,
    workdir: Path,
    seed: str,
    earlier: Path | None,
    held_out: HeldOutTexts,
) -> pd.DataFrame:
    """Returns a stage's texts and targets. It uses only the rows in `corpus`'s training split.

    Args:
        earlier: The previous stage's folder. That model finds the hard negatives.
        held_out: The held-out texts. Any copy of one is dropped.
    """
    allowed = set(corpus.split("train").ids)
    usable = {
        name: held_out.without_equals(each.take(np.array([row in allowed for row in each.ids])))
        for name, each in datasets.items()
    }
    pools = {name: pool_of(usable[dataset_of(name)], name, stage.order) for name in stage.rows}
    parts = [pools[name].head(count) for name, count in stage.rows.items()]
    for name, count in stage.mined.items():
        rest = pools[name].iloc[stage.rows[name] :]
        parts.append(hardest(rest, count, Teacher(str(earlier), workdir), stage.searched.get(name)))
    relabelled = relabelled_rows(pd.concat(pools.values()), stage.relabelled)
    rows = pd.concat(parts, ignore_index=True)
    rows = held_out.without_copies(rows[~rows["text"].isin(relabelled["text"])])
    taught = _taught(rows, stage.attribute_teacher, stage.scored, ATTRIBUTES, workdir)
    rows = with_few_harmless(labelled(rows, taught), stage.harmless)
    written = written_rows(stage.written, rows, held_out.without_copies, seed)
    rows = pd.concat([rows, relabelled], ignore_index=True)
    rows = compose(rows, stage.composed, seed, written.to_dict("records"))
    # Check for copies again, since a composed text may happen to match a held-out one.
    rows = held_out.without_copies(pd.concat([rows, written], ignore_index=True))
    judged = _taught(rows, stage.hate_teacher, stage.judged, ["hate"], workdir)["hate"]
    rows = rows.assign(hate=pd.concat([rows["hate"], judged], axis=1).mean(axis=1))
    words = rows["text"].str.split().str.len().mean()
    logger.info("The stage has %s texts, of %.0f words on average", f"{len(rows):,}", words)
    return rows


def with_few_harmless(rows: pd.DataFrame, counts: dict[str, int]) -> pd.DataFrame:
    """Keeps `hate = 0` on only the first `counts[source]` civil rows of each listed source.

    That source's other negatives get NaN. `Stage.harmless` says why.
    """
    is_civil = rows["is_civil"].astype(bool)
    is_kept = is_civil & (is_civil.groupby(rows["source"]).cumsum() <= rows["source"].map(counts))
    is_dropped = rows["source"].isin(counts) & (rows["hate"] == 0) & ~is_kept
    return rows.assign(hate=rows["hate"].mask(is_dropped))


def hardest(pool: pd.DataFrame, count: int, model: Teacher, among: int | None) -> pd.DataFrame:
    """Mines hard negatives: returns the `count` civil rows that `model` scores highest for hate.

    Only the first `among` civil rows are searched.
    """
    civil = pool[pool["is_civil"].astype(bool)].iloc[:among]
    order = np.argsort(-model.scores(civil["text"])["hate"].to_numpy(), kind="stable")
    return civil.iloc[order[:count]].assign(source="mined")


def _taught(
    rows: pd.DataFrame, model: str | None, counts: dict[str, int], outputs: list[str], workdir: Path
) -> pd.DataFrame:
    """Returns a teacher's scores for the first `counts` rows of each source.

    Other rows get NaN, as does an output that the teacher lacks.
    """
    taught = pd.DataFrame(np.nan, rows.index, outputs)
    if model:
        is_asked = rows.groupby("source").cumcount() < rows["source"].map(counts)
        scores = Teacher(model, workdir).scores(rows["text"][is_asked])
        taught.loc[is_asked] = scores.reindex(columns=outputs).to_numpy()
    return taught
