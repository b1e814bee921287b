"""Plans a student: finds its teacher's data again, and has the teacher score every text."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import duplicate_key
from hatekeras.data.entries import dataset_names
from hatekeras.data.options import DataOptions
from hatekeras.data.readiness import texts_kept_out
from hatekeras.data.tables.table import TableOptions
from hatekeras.errors import HatekerasError, quoted
from hatekeras.inference.opening import open_model
from hatekeras.limits import MAX_LABELLED_ROWS
from hatekeras.pretraining.corpus import records_of
from hatekeras.recipes.schema import CleaningSettings, Recipe
from hatekeras.reports.progress import tracked
from hatekeras.runs.exports import newest_export_of
from hatekeras.runs.run import Run
from hatekeras.training.plan import Plan, make_plan
from hatekeras.training.teaching import Teaching, variants

logger = logging.getLogger(__name__)


def inherited_settings(teacher: Run) -> dict[str, Any]:
    """A student splits the data as its teacher did, and cleans texts in the same way."""
    recipe = teacher.manifest.recipe
    steps = CleaningSettings.model_fields if recipe else ()
    return {f"text.{step}": getattr(teacher.recipe.text, step) for step in steps} | {
        "data.protocol": teacher.manifest.protocol,
        "data.finer_classes": False,
        "text.min_words": 0,
    }


def plan_student(
    teacher: Run, recipe: Recipe, data: Sequence[str], name: str, workdir: Path
) -> Plan:
    """Returns a plan on the teacher's own rows. `data` says where they are, if they have moved."""
    training = recipe.training
    if training.folds > 1 or training.solver != "adamw" or recipe.text.min_words:
        raise HatekerasError(
            "A student is one network that learns by gradients from every text. Choose a --model "
            "with training.solver=adamw, training.folds=1 and text.min_words=0."
        )
    stored = teacher.manifest.data
    options = TypeAdapter(DataOptions).validate_python(stored["options"])
    remedy = f"Pass the data that it was trained on, {quoted(stored['sources'])}, with --data."
    try:
        plan = make_plan(recipe, data or stored["sources"], name, workdir, options)
    except HatekerasError as error:
        if data or all(s in dataset_names() or Path(s).exists() for s in stored["sources"]):
            raise
        raise HatekerasError(f"The data of {teacher.folder} is not here. {remedy}") from error
    if plan.corpus.fingerprint() != stored["fingerprint"]:
        raise HatekerasError(
            f"These are not the rows of {teacher.folder}, so the student could be tested on what "
            f"its teacher learnt. {remedy} New texts go in --texts."
        )
    return plan


def taught(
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
        plan.corpus, [*texts, *variants(texts, copies, Random(plan.recipe.training.seed))]
    )
    classifier = open_model(newest_export_of(teacher) or teacher)
    logger.info("%s scores %s texts for the student", teacher.manifest.name, f"{len(texts):,}")
    probabilities = classifier._uncalibrated(tracked(texts))
    rows = replace(
        plan.corpus,
        ids=np.array([f"taught:{row}" for row in range(len(texts))], dtype=object),
        texts=np.array(texts, dtype=object),
        labels=probabilities.argmax(axis=1),
        roles=np.full(len(texts), "train", dtype=object),
    )
    if not rows.class_counts().all():
        absent = rows.task.classes[rows.class_counts().argmin()]
        raise HatekerasError(
            f"{teacher.folder} answers {absent!r} for none of these texts, so it cannot teach that "
            "class. Train it for longer, or give more --texts."
        )
    return replace(plan, teaching=Teaching(teacher, rows, probabilities, originals))


def _unseen(corpus: Corpus, texts: Iterable[str]) -> list[str]:
    """Leaves out repeats, and any text that the student may be measured on."""
    forbidden = set(corpus.take(corpus.roles != "train").duplicate_keys)
    forbidden = forbidden.union(*map(texts_kept_out, corpus.kept_out))
    return [text for text in dict.fromkeys(texts) if duplicate_key(text) not in forbidden]
