"""Plans training that starts from a trained model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hatekeras.data.alignment import keeping_classes
from hatekeras.data.corpus import Corpus
from hatekeras.data.loading import load_data
from hatekeras.data.readiness import ready_for_training
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.files.tables.table import DataOptions
from hatekeras.recipes.loading import changed
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.rollout import inherited_calibration, standing_manifest
from hatekeras.runs.run import Run, check_name, default_name
from hatekeras.runtime import start_keras
from hatekeras.training.plan import Plan
from hatekeras.training.planning import require_room_for, validated_plan, with_attributes

# What was chosen for the starting model's own data does not carry over.
_AFRESH = {
    "data.default_sources": [],
    "data.new_classes": False,
    "data.protocol": "standard",
    "data.without_attributes": [],
    "text.train_on_first_window": False,
    "text.min_words": 0,
    "training.epochs": 4,
    "training.limit": None,
    "training.chain_thaw": False,
    "training.monitor": "macro_f1",
}
_FIXED_SECTIONS = ("text", "encoder", "head", "features", "output")
_FREE_SETTINGS = ("dropout", "frozen", "min_words", "train_on_first_window", "tune_threshold")


def adapted_recipe(start: Run, other: Recipe | None, overrides: Mapping[str, Any]) -> Recipe:
    """Returns `start`'s recipe for new data. `other` gives the way of training, if there is one."""
    own = start.manifest.recipe
    if (
        not own
        or own.training.folds > 1
        or own.training.solver != "adamw"
        or own.data.finer_classes
    ):
        raise HatekerasError(
            f"--from needs one network that learnt its own classes by gradients, and "
            f"{start.manifest.name} is not. Make one from it with 'hatekeras distill'."
        )
    for key in overrides:
        if key.split(".")[0] in _FIXED_SECTIONS and not key.endswith(_FREE_SETTINGS):
            raise HatekerasError(
                f"--from keeps the model's cleaning and layers, so {key} cannot change. "
                "Leave one of them out."
            )
    sampling = own.sampling.model_copy(update={"source_shares": {}})
    recipe = changed(own.model_copy(update={"sampling": sampling}), _AFRESH)
    if other:
        ways = {name: getattr(other, name) for name in ("training", "sampling", "noise")}
        recipe = recipe.model_copy(update=ways)
    return changed(recipe, overrides)


def plan_adaptation(
    start: Run,
    recipe: Recipe,
    data: Sequence[str],
    name: str | None,
    workdir: Path,
    options: DataOptions,
) -> Plan:
    manifest = start.manifest
    if not data:
        raise HatekerasError("--from needs --data: the rows to adapt the model to.")
    task = None if recipe.data.new_classes else manifest.task
    # The new run records only its own options, so it is grouped only by those.
    trained_with = replace(manifest.data.options, group_column=()) if task else None
    loaded = load_data(data, options, recipe.data.protocol, task, trained_with)
    loaded = ready_for_training(loaded, needs_classes=task is None)
    check_name(name := name or default_name(manifest.name, loaded.name))
    require_room_for(recipe, 4 * manifest.cost.parameters, workdir)
    plan = plan_adaptation_for_corpus(loaded, start, recipe, name, workdir)
    return validated_plan(replace(plan, options=options, sources=tuple(data)))


def plan_adaptation_for_corpus(
    loaded: Corpus, start: Run, recipe: Recipe, name: str, workdir: Path
) -> Plan:
    """Plans to adapt `start` to a corpus that is loaded already."""
    manifest = start.manifest
    corpus = loaded if recipe.data.new_classes else keeping_classes(loaded, manifest.task)
    corpus = with_attributes(corpus, recipe, manifest.task.attributes)
    # The encoder is still its base if it was imported, or if the same adapter goes on learning.
    rank = recipe.training.lora_rank
    base = manifest.base if rank and start.recipe.training.lora_rank in (0, rank) else None
    start_keras()
    from hatekeras.models.bases import open_base

    return Plan(
        name=name,
        workdir=workdir,
        recipe=recipe,
        corpus=corpus,
        encoder=open_base(base) if base else None,
        base=base,
        start=start,
        loaded=loaded,
    )


def parents_of(plan: Plan) -> list[Manifest]:
    """Lists the starting model or the teacher, if there is one, with its thresholds."""
    parent = plan.distillation.teacher if plan.distillation else plan.start
    return [standing_manifest(parent)] if parent else []


def kept_calibration(plan: Plan) -> Calibration | None:
    """Returns the thresholds that the run takes over from its parent."""
    rows = plan.training_rows
    outputs: list[str | None] = [*rows.task.attributes]
    unchanged = [name for name in rows.task.attributes if np.isnan(rows.attribute(name)).all()]
    if not plan.recipe.data.new_classes:
        outputs.append(None)
    return inherited_calibration(parents_of(plan), outputs, unchanged)
