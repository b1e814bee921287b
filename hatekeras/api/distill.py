"""`hatekeras.distill`, which trains a small student model on a teacher's scores."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from hatekeras.api.arguments import Data, Place, data_options, overrides, public, sources_in
from hatekeras.api.fit import train_plan
from hatekeras.api.load import load
from hatekeras.api.locating import open_run
from hatekeras.api.run import TrainedRun
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import duplicate_key
from hatekeras.data.entries import dataset_names
from hatekeras.data.readiness import texts_kept_out
from hatekeras.errors import HatekerasError, quoted
from hatekeras.files.tables.table import DataOptions, TableOptions
from hatekeras.limits import MAX_LABELLED_ROWS
from hatekeras.pretraining.corpus import records_of
from hatekeras.recipes.loading import load_recipe
from hatekeras.recipes.schema import CleaningSettings, Recipe
from hatekeras.reports.progress import tracked
from hatekeras.runs.cache import is_cached
from hatekeras.runs.run import Run, default_name
from hatekeras.runtime import StrategyName
from hatekeras.scoring.engines import all_probabilities
from hatekeras.training.distillation import Distillation, make_variants
from hatekeras.training.plan import Plan
from hatekeras.training.planning import make_plan
from hatekeras.training.targets import Targets

logger = logging.getLogger(__name__)


@public
def distill(
    run: Place,
    *,
    model: Place = "student",
    texts: Data = None,
    variants: int = 4,
    data: Data = None,
    name: str | None = None,
    workdir: Place | None = None,
    encoder: Place | None = None,
    epochs: int | None = None,
    limit: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    strategy: StrategyName = "auto",
    resume: bool = False,
    checkpoint_minutes: float = 3,
    **reading: Any,
) -> TrainedRun | Any:
    """Distills a run into a small, fast student. Other arguments are as in `fit`.

    Args:
        run: The teacher, which may be an ensemble, a packed run or `hf://…`.
        model: The student's recipe.
        texts: More texts to learn from, which need no labels: names, paths or DataFrames.
        variants: How many augmented copies of each text to learn from.
        data: The teacher's training data, if it has moved or was a DataFrame in another process.
            For an imported or packed teacher, the labelled rows to learn and be measured on.
        **reading: How to read `texts`, and such a teacher's `data`.

    Returns:
        The student's run, which is measured on the teacher's splits.

    Examples:
        >>> hatekeras.distill(run, texts="unlabelled.csv").metrics["test"].macro_f1
    """
    teacher, options = open_run(run), data_options(reading)
    changes = overrides(settings, encoder=encoder, epochs=epochs, limit=limit, seed=seed)
    recipe = load_recipe(os.fspath(model), _inherited_settings(teacher) | changes)
    name = name or default_name(recipe.name, teacher.manifest.name)
    if name == teacher.manifest.name:
        raise HatekerasError(f"{name!r} is the teacher's name. Give the student another --name.")
    sources = sources_in(data) or list(getattr(run, "_sources", ()))
    folder = Path(workdir or ("." if is_cached(teacher) else teacher.workdir)).expanduser()
    plan = _plan_student(teacher, recipe, sources, name, folder, options)
    plan = _with_teacher_scores(plan, teacher, sources_in(texts), options, variants)
    return train_plan(plan, strategy, resume, checkpoint_minutes, no_export=False)


def _inherited_settings(teacher: Run) -> dict[str, Any]:
    """Returns the settings that give a student its teacher's splits and text cleaning."""
    recipe = teacher.manifest.recipe
    steps = CleaningSettings.model_fields if recipe else ()
    return {f"text.{step}": getattr(teacher.recipe.text, step) for step in steps} | {
        "data.protocol": teacher.manifest.protocol,
        "data.finer_classes": False,
        "text.min_words": 0,
    }


def _plan_student(
    teacher: Run,
    recipe: Recipe,
    data: Sequence[str],
    name: str,
    workdir: Path,
    options: DataOptions,
) -> Plan:
    """Returns a plan on the teacher's training data. `data` locates it if it has moved."""
    training = recipe.training
    if training.folds > 1 or training.solver != "adamw" or recipe.text.min_words:
        raise HatekerasError(
            "A student is one network that learns by gradients from every text. Choose a --model "
            "with training.solver=adamw, training.folds=1 and text.min_words=0."
        )
    stored, task = teacher.manifest.data, teacher.manifest.task
    if not teacher.is_measured:
        if not data:
            raise HatekerasError(
                f"{teacher.manifest.name} has no rows of its own. Name labelled ones with --data."
            )
        return make_plan(recipe, data, name, workdir, options, task)
    remedy = f"Pass the data that it was trained on, {quoted(stored.sources)}, with --data."
    try:
        plan = make_plan(recipe, data or stored.sources, name, workdir, stored.options, task)
    except HatekerasError as error:
        if data or all(s in dataset_names() or Path(s).exists() for s in stored.sources):
            raise
        raise HatekerasError(f"The data of {teacher.folder} is not here. {remedy}") from error
    loaded = plan.original_corpus or plan.corpus
    if not teacher.is_trained_on(loaded):
        raise HatekerasError(
            f"These are not the rows of {teacher.folder}, so the student could be tested on what "
            f"its teacher learnt. {remedy} New texts go in --texts."
        )
    return replace(
        plan, corpus=plan.corpus.renamed(stored.name), original_corpus=loaded.renamed(stored.name)
    )


def _with_teacher_scores(
    plan: Plan, teacher: Run, sources: Sequence[str], options: TableOptions, copies: int
) -> Plan:
    """Adds the teacher's scores for the training rows, for `sources`, and for variants of both."""
    own = plan.training_rows.texts.tolist()
    given = (text for (text,) in records_of(sources, options))
    texts = [*own, *islice(given, MAX_LABELLED_ROWS)]
    if len(texts) * (1 + copies) > MAX_LABELLED_ROWS:
        raise HatekerasError(
            f"With their variants, the texts are over {MAX_LABELLED_ROWS:,}, too many to hold in "
            "memory. Give fewer --texts, or lower --variants."
        )
    texts = _unseen(plan.corpus, texts)
    originals = len(texts)
    texts = _unseen(
        plan.corpus, [*texts, *make_variants(texts, copies, Random(plan.recipe.training.seed))]
    )
    classifier = load(teacher.folder).without_exits()
    logger.info("%s scores %s texts for the student", teacher.manifest.name, f"{len(texts):,}")
    probabilities = all_probabilities(classifier.outputs(tracked(texts), calibrated=False))
    task = teacher.manifest.task
    classes, attributes = np.hsplit(probabilities, [len(task.classes)])
    rows = replace(
        plan.corpus,
        ids=np.array([f"taught:{row}" for row in range(len(texts))], dtype=object),
        texts=np.array(texts, dtype=object),
        labels=classes.argmax(axis=1),
        attributes=dict(zip(task.attributes, attributes.T, strict=True)),
        weights=None,
        groups=None,
        is_coarse=False,
        splits=np.full(len(texts), "train", dtype=object),
    )
    if not rows.class_counts().all():
        absent = rows.task.classes[rows.class_counts().argmin()]
        raise HatekerasError(
            f"{teacher.folder} answers {absent!r} for none of these texts, so a student cannot "
            "learn that class. Train it for longer, or give more --texts."
        )
    # Every row has weight 1, since the teacher's probabilities already reflect its class weights.
    weights = np.ones((len(rows), 1 + len(task.attributes)), np.float32)
    targets = Targets(classes, attributes, weights)
    return replace(plan, distillation=Distillation(teacher, rows, targets, originals))


def _unseen(corpus: Corpus, texts: Iterable[str]) -> list[str]:
    """Drops duplicates, and any text that the student may be evaluated on."""
    forbidden = set(corpus.take(corpus.splits != "train").duplicate_keys)
    forbidden = forbidden.union(*map(texts_kept_out, corpus.kept_out))
    return [text for text in dict.fromkeys(texts) if duplicate_key(text) not in forbidden]
