"""Trains a ready model's stages in turn. Each ends as a packed run, from which the next starts."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from hatekeras.api.locating import open_run
from hatekeras.data.catalog import load_dataset
from hatekeras.data.combining import combine
from hatekeras.data.corpus import UNLABELLED, Corpus, sources_of
from hatekeras.data.readiness import ready_for_training
from hatekeras.data.splits import stratified_subset
from hatekeras.rebuild.labelling import ATTRIBUTES
from hatekeras.rebuild.leaks import HeldOutTexts
from hatekeras.rebuild.readings import COMMENT_SETS, HATE_SETS
from hatekeras.rebuild.schema import RebuildConfig, Stage
from hatekeras.rebuild.tables import training_table
from hatekeras.recipes.loading import load_recipe
from hatekeras.reports.card import model_card
from hatekeras.runs.packed import is_packed, packed_manifest, write_packed
from hatekeras.runs.run import Run
from hatekeras.tasks import HATEFUL_OR_NOT
from hatekeras.training.distillation import Distillation
from hatekeras.training.plan import Plan
from hatekeras.training.planning import plan_for_corpus
from hatekeras.training.targets import Targets

logger = logging.getLogger(__name__)

_VALIDATION_ROWS = 2000
_ATTRIBUTE_TEMPERATURE = 2.0
_LABELLED_SETS = (*HATE_SETS, *COMMENT_SETS)
_TARGET_RANGE = (1e-4, 0.995)


def train_stages(config: RebuildConfig, workdir: Path, count: int) -> Path:
    """Trains the stages up to number `count`, and returns the last one's folder.

    It resumes after the latest stage that is already packed in `workdir`.
    """
    folders = [workdir / "packed" / f"{config.name}-stage-{n + 1}" for n in range(count)]
    done = max((n + 1 for n, folder in enumerate(folders) if is_packed(folder)), default=0)
    if done:
        logger.info("%s is trained already. To train it again, delete it.", folders[done - 1])
    for n in range(done, count):
        earlier = folders[n - 1] if n else None
        stage = config.stages[n]
        _train(_plan(config, stage, folders[n].name, workdir, earlier), stage.averaged)
    return folders[-1]


def _train(plan: Plan, averaged: bool) -> None:
    # The trainer imports Keras, so it is imported only after making the plan has set Keras up.
    from hatekeras.training.trainer import trained_run

    with trained_run(plan, resume=True) as run:
        assert run is not None
        pack_mean([run, plan.start] if averaged and plan.start else [run], plan.workdir)


def pack_mean(runs: list[Run], workdir: Path) -> Path:
    """Writes the first run as a packed run, with its weights averaged over all of `runs`.

    An output layer that has grown since the other runs has no mean, and stays as the first has it.
    """
    each, manifest = [run.read_weights() for run in runs], packed_manifest(runs[0], None)
    mean = {
        name: np.mean([other[name] for other in each if other[name].shape == own.shape], axis=0)
        for name, own in each[0].items()
    }
    return write_packed(runs[0], manifest, mean, model_card(manifest), workdir)


def _plan(
    config: RebuildConfig, stage: Stage, name: str, workdir: Path, earlier: Path | None
) -> Plan:
    datasets = {source: load_dataset(source) for source in stage.datasets}
    corpus = ready_for_training(combine([_for_hate(each) for each in datasets.values()]))
    task = HATEFUL_OR_NOT.with_attributes(stage.attributes)
    corpus = replace(corpus, task=task)
    rows = training_table(stage, datasets, corpus, workdir, name, earlier, HeldOutTexts.of(config))
    validation = corpus.split("validation")
    # The best epoch is chosen on hate alone. Too few validation rows are toxic for the attributes'
    # ROC-AUC to be reliable.
    validation = validation.take(np.isin(sources_of(validation.ids), _LABELLED_SETS))
    chosen = stratified_subset(validation, _VALIDATION_ROWS).ids
    corpus = corpus.take((corpus.splits == "train") | np.isin(corpus.ids, chosen))
    recipe = load_recipe(config.recipe, config.settings | stage.settings)
    plan = plan_for_corpus(corpus, recipe, name, workdir, tuple(datasets))
    start = open_run(earlier) if earlier else None
    return replace(plan, start=start, distillation=_distillation(rows, corpus, stage))


def _for_hate(dataset: Corpus) -> Corpus:
    """Reduces a dataset's labels to hateful or not, and to the attributes of a ready model."""
    labels = np.where(dataset.name in _LABELLED_SETS, dataset.is_hateful, UNLABELLED)
    attributes = {name: each for name, each in dataset.attributes.items() if name in ATTRIBUTES}
    return replace(dataset, task=HATEFUL_OR_NOT, labels=labels, attributes=attributes, caveats=())


def _distillation(rows: pd.DataFrame, corpus: Corpus, stage: Stage) -> Distillation:
    names = list(corpus.task.attributes)
    hate, shares = rows["hate"].to_numpy(float), rows[names].to_numpy(float).clip(*_TARGET_RANGE)
    weights = np.isfinite(shares) * [stage.attributes[name] for name in names]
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
    originals = int(rows["source"].isin([*stage.rows, "mined", "relabelled"]).sum())
    return Distillation(None, taught, targets, originals, 1.0, _ATTRIBUTE_TEMPERATURE)
