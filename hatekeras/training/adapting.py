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

# These settings were chosen for the starting model's own data, so fine-tuning resets them.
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
    """Loads the data to fine-tune the model `start` on, and checks that the run can be stored."""
    manifest = start.manifest
    if not data:
        raise HatekerasError("--from needs --data: the rows to adapt the model to.")
    task = None if recipe.data.new_classes else manifest.task
    # `manifest.data.options` are the flags that the starting model's data was read with. They are
    # reused to read the new data, except `--group-column`: the new run records only its own flags,
    # so it could not reproduce splits that depended on an inherited one.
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
    """Returns the plan to fine-tune the model `start` on a corpus that is already loaded."""
    manifest = start.manifest
    corpus = loaded if recipe.data.new_classes else keeping_classes(loaded, manifest.task)
    corpus = with_attributes(corpus, recipe, manifest.task.attributes)
    # A LoRA run saves disk space by referring to the published encoder weights (`base`) instead of
    # copying them. That works only if they stay unchanged: `start` must have no adapter, or one of
    # the same rank. An adapter of another rank would be merged into them.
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
    """Returns the manifest of the model that the plan distils or fine-tunes, or an empty list.

    The manifest includes any thresholds that were calibrated after that model was trained.
    """
    parent = plan.distillation.teacher if plan.distillation else plan.start
    return [standing_manifest(parent)] if parent else []


def kept_calibration(plan: Plan) -> Calibration | None:
    """Returns the thresholds that the run inherits from its teacher or starting model."""
    rows = plan.training_rows
    outputs: list[str | None] = [*rows.task.attributes]
    # An attribute (an extra output, such as toxicity) that has no labels in the new data is trained
    # to keep its old scores, so its old thresholds are still valid.
    unchanged = [name for name in rows.task.attributes if np.isnan(rows.attribute(name)).all()]
    if not plan.recipe.data.new_classes:
        # In `outputs`, None is the name of the hate score. Its thresholds can be inherited only if
        # the new model keeps the old model's classes.
        outputs.append(None)
    return inherited_calibration(parents_of(plan), outputs, unchanged)
