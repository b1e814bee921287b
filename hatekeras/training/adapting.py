"""Makes the `Plan` for `train --from`, which adapts (fine-tunes) a trained model to new data."""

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

# These settings were chosen for the starting model's own data, so adaptation resets them.
_RESET_SETTINGS = {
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
_BYTES_PER_PARAMETER = 4
# The trained weights depend on these sections of the recipe, so `--from` cannot change them.
_FIXED_SECTIONS = ("text", "encoder", "head", "features", "output")
# These settings are in the fixed sections, but the trained weights suit any value of them.
_FREE_SETTINGS = ("dropout", "frozen", "min_words", "train_on_first_window", "tune_threshold")


def adapted_recipe(start: Run, other: Recipe | None, overrides: Mapping[str, Any]) -> Recipe:
    """Returns the recipe for fine-tuning `start`, which is its own with a few settings reset.

    Args:
        other: A recipe whose `training`, `sampling` and `noise` sections replace those of `start`.
        overrides: The user's changes, which are applied last.
    """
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
    recipe = changed(own.model_copy(update={"sampling": sampling}), _RESET_SETTINGS)
    if other:
        sections = {name: getattr(other, name) for name in ("training", "sampling", "noise")}
        recipe = recipe.model_copy(update=sections)
    return changed(recipe, overrides)


def plan_adaptation(
    start: Run,
    recipe: Recipe,
    data: Sequence[str],
    name: str | None,
    workdir: Path,
    options: DataOptions,
) -> Plan:
    """Loads the data to adapt `start` to, and checks that the run can be stored."""
    manifest = start.manifest
    if not data:
        raise HatekerasError("--from needs --data: the rows to adapt the model to.")
    task = None if recipe.data.new_classes else manifest.task
    # The starting model's options help to read the data, but its `--group-column` is not reused.
    # The new run records only its own options, and could not otherwise reproduce its splits.
    trained_with = replace(manifest.data.options, group_column=()) if task else None
    loaded = load_data(data, options, recipe.data.protocol, task, trained_with)
    loaded = ready_for_training(loaded, needs_classes=task is None)
    name = name or default_name(manifest.name, loaded.name)
    check_name(name)
    require_room_for(recipe, _BYTES_PER_PARAMETER * manifest.cost.parameters, workdir)
    plan = plan_adaptation_for_corpus(loaded, start, recipe, name, workdir)
    return validated_plan(replace(plan, options=options, sources=tuple(data)))


def plan_adaptation_for_corpus(
    loaded: Corpus, start: Run, recipe: Recipe, name: str, workdir: Path
) -> Plan:
    """Plans to adapt `start` to a corpus that is loaded already."""
    manifest = start.manifest
    corpus = loaded if recipe.data.new_classes else keeping_classes(loaded, manifest.task)
    corpus = with_attributes(corpus, recipe, manifest.task.attributes)
    # A LoRA run can refer to the published base weights only while they are unchanged. They are if
    # `start` was imported, or if its adapter has the same rank and so need not be merged into them.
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
        original_corpus=loaded,
    )


def parents_of(plan: Plan) -> list[Manifest]:
    """Returns the teacher's or starting model's manifest, with its current thresholds, if any."""
    parent = plan.distillation.teacher if plan.distillation else plan.start
    return [standing_manifest(parent)] if parent else []


def kept_calibration(plan: Plan) -> Calibration | None:
    """Returns the thresholds that the run inherits from its teacher or starting model."""
    rows = plan.training_rows
    outputs: list[str | None] = [*rows.task.attributes]
    # Training preserves the scores of an attribute that has no labels, so its thresholds still fit.
    unchanged = [name for name in rows.task.attributes if np.isnan(rows.attribute(name)).all()]
    if not plan.recipe.data.new_classes:
        # None stands for the hate score, which means the same only if the classes are the same.
        outputs.append(None)
    return inherited_calibration(parents_of(plan), outputs, unchanged)
