"""Trains a ready model's stages in turn. Each ends as a packed run, from which the next starts."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hatekeras.api.export import pack
from hatekeras.api.locating import open_run
from hatekeras.data.catalog import load_dataset
from hatekeras.data.combining import combine
from hatekeras.data.corpus import UNLABELLED, Corpus, sources_of
from hatekeras.data.duplicates import duplicate_key
from hatekeras.data.readiness import ready_for_training
from hatekeras.data.splits import stratified_subset
from hatekeras.rebuild.composing import compose
from hatekeras.rebuild.labelling import ATTRIBUTES, labelled
from hatekeras.rebuild.pools import HATE_SETS, pool_of
from hatekeras.rebuild.schema import Blueprint, Stage
from hatekeras.rebuild.teachers import Teacher
from hatekeras.recipes.loading import load_recipe
from hatekeras.runs.packed import is_packed
from hatekeras.runs.run import Run
from hatekeras.tasks import HATEFUL_OR_NOT
from hatekeras.training.distillation import Distillation
from hatekeras.training.plan import Plan
from hatekeras.training.planning import plan_on
from hatekeras.training.targets import Targets

logger = logging.getLogger(__name__)

_VALIDATION_ROWS = 2000
# Ordinary texts are ranked by scores near 0, which only a raised temperature teaches.
_ATTRIBUTE_TEMPERATURE = 2.0
# Against 1 for hate, and in the order of `ATTRIBUTES`.
_ATTRIBUTE_WEIGHTS = (0.4, 0.1, 0.15, 0.15, 0.3, 0.1)
_TARGET_RANGE = (1e-4, 0.995)


def train_stages(blueprint: Blueprint, workdir: Path, count: int) -> Path:
    """Trains the first `count` stages, but for those that are packed. Returns the last's folder."""
    folder: Path | None = None
    for number, stage in enumerate(blueprint.stages[:count], start=1):
        name = f"{blueprint.name}-stage-{number}"
        earlier, folder = folder, workdir / "packed" / name
        if is_packed(folder):
            logger.info("%s is trained already. To train it again, delete %s.", name, folder)
        else:
            start = open_run(earlier) if earlier else None
            _train(_plan(blueprint, stage, name, workdir, start))
    assert folder is not None
    return folder


def _train(plan: Plan) -> None:
    # It imports Keras, which making the plan has started.
    from hatekeras.training.resuming import trained_run

    with trained_run(plan, resume=True) as run:
        assert run is not None
        pack(run, plan.workdir)


def _plan(blueprint: Blueprint, stage: Stage, name: str, workdir: Path, start: Run | None) -> Plan:
    datasets = {source: load_dataset(source) for source in stage.rows}
    corpus = ready_for_training(combine([_for_hate(each) for each in datasets.values()]))
    task = HATEFUL_OR_NOT.with_attributes(ATTRIBUTES if stage.attribute_teacher else ())
    corpus = replace(corpus, task=task)
    rows = training_table(stage, datasets, corpus, workdir, seed=name)
    validation = corpus.split("validation")
    validation = validation.take(np.isin(sources_of(validation.ids), (*HATE_SETS, "wikitalk")))
    chosen = stratified_subset(validation, _VALIDATION_ROWS).ids
    corpus = corpus.take((corpus.splits == "train") | np.isin(corpus.ids, chosen))
    recipe = load_recipe(blueprint.recipe, blueprint.settings | stage.settings)
    plan = plan_on(corpus, recipe, name, workdir, tuple(stage.rows))
    originals = int(rows["source"].isin(stage.rows).sum())
    return replace(plan, start=start, distillation=_distillation(rows, corpus, originals))


def _for_hate(dataset: Corpus) -> Corpus:
    """Keeps the labels that say hateful or not, and the attributes that a ready model has."""
    labels = dataset.labels if dataset.name in HATE_SETS else np.full(len(dataset), UNLABELLED)
    attributes = {name: each for name, each in dataset.attributes.items() if name in ATTRIBUTES}
    return replace(dataset, task=HATEFUL_OR_NOT, labels=labels, attributes=attributes, caveats=())


def training_table(
    stage: Stage, datasets: dict[str, Corpus], corpus: Corpus, workdir: Path, seed: str
) -> pd.DataFrame:
    """Returns a stage's texts and targets. Of `datasets`, only `corpus`'s training rows count."""
    allowed = set(corpus.split("train").ids)
    pools = [
        pool_of(dataset.take(np.array([row in allowed for row in dataset.ids]))).head(count)
        for dataset, count in zip(datasets.values(), stage.rows.values(), strict=True)
    ]
    rows = pd.concat(pools, ignore_index=True)
    taught = pd.DataFrame(np.nan, rows.index, ATTRIBUTES)
    if stage.attribute_teacher:
        is_asked = rows.groupby("source").cumcount() < rows["source"].map(stage.scored)
        scores = Teacher(stage.attribute_teacher, workdir).scores(rows["text"][is_asked])
        taught.loc[is_asked] = scores[ATTRIBUTES].to_numpy()
    rows = compose(labelled(rows, taught), stage.composed, seed)
    # A composed text may happen to be one that the model is measured on.
    held_out = {*corpus.take(corpus.splits != "train").duplicate_keys}
    held_out |= {*load_dataset("hatecheck").duplicate_keys}
    return rows[rows["source"].isin(stage.rows) | ~rows["text"].map(duplicate_key).isin(held_out)]


def _distillation(rows: pd.DataFrame, corpus: Corpus, originals: int) -> Distillation:
    names = list(corpus.task.attributes)
    hate, shares = rows["hate"].to_numpy(float), rows[names].to_numpy(float).clip(*_TARGET_RANGE)
    weights = np.isfinite(shares) * _ATTRIBUTE_WEIGHTS[: len(names)]
    columns = (np.stack([1 - hate, hate], 1), shares, np.column_stack([np.isfinite(hate), weights]))
    taught = replace(
        corpus,
        ids=np.array([f"{name}:{row}" for row, name in enumerate(rows["source"])], dtype=object),
        texts=rows["text"].to_numpy(object),
        labels=np.where(np.isnan(hate), UNLABELLED, hate >= 0.5),
        splits=np.full(len(rows), "train", dtype=object),
        attributes=dict(zip(names, shares.astype(np.float32).T, strict=True)),
    )
    targets = Targets(*(np.nan_to_num(each).astype(np.float32) for each in columns))
    return Distillation(None, taught, targets, originals, 1.0, _ATTRIBUTE_TEMPERATURE)
