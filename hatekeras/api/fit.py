"""`hatekeras.fit`, where training starts.

It makes a plan (training/planning.py) and gives it to `trained_run` (training/trainer.py), which
runs the training loop (training/loop.py).
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hatekeras.api.arguments import Data, Place, data_options, overrides, public, sources_in
from hatekeras.errors import HatekerasError
from hatekeras.recipes.loading import changed, load_recipe
from hatekeras.recipes.schema import Protocol, Recipe
from hatekeras.runtime import StrategyName

if TYPE_CHECKING:
    from hatekeras.api.run import TrainedRun
    from hatekeras.runs.run import Run
    from hatekeras.training.plan import Plan


@public
def fit(
    model: Place | None = None,
    data: Data = None,
    *,
    start_from: Place | None = None,
    name: str | None = None,
    workdir: Place = ".",
    encoder: Place | None = None,
    epochs: int | None = None,
    limit: int | None = None,
    seed: int | None = None,
    seeds: int = 1,
    settings: Mapping[str, Any] | None = None,
    protocol: Protocol | None = None,
    paper: bool = False,
    strategy: StrategyName = "auto",
    resume: bool = False,
    checkpoint_minutes: float = 3,
    no_export: bool = False,
    **reading: Any,
) -> "TrainedRun | Any":
    """Trains a recipe, stores the run, and exports it. It is the command `hatekeras train`.

    Args:
        model: A bundled recipe's name, or a YAML file.
        data: A dataset's name, a table's path, a DataFrame, or a list of them.
        start_from: A trained model to adapt to `data`. `model` may then be left out, or gives
            only the way of training.
        name: The name of the run and of its export. By default, `<recipe>-<data>`.
        workdir: The folder for `runs/` and `saved_models/`.
        encoder: An encoder to use in place of the recipe's.
        epochs: The maximum number of epochs.
        limit: The maximum number of training rows, for a quick trial.
        seed: The seed of the weights and of the order of rows. It never changes the splits.
        seeds: How many times to train. Each further seed is stored as `<name>-seed-<seed>`, and is
            not exported.
        settings: Changes to the recipe, such as `{"training.batch_size": 16}`.
        protocol: `zhou` tests on the dev split, and `mitre` adds a calibration split.
        paper: Whether to use the paper's own training settings.
        strategy: The distribution strategy: `auto`, `single`, `mirrored` or `multi-worker`.
        resume: Whether to resume from the last checkpoint.
        checkpoint_minutes: The time between checkpoints.
        no_export: Whether to store the run without exporting it.
        **reading: How to read `data`, such as `text_column`, `label_column`, `hateful` and `map`.
            `group_column` keeps the rows of one author or thread in one split.

    Returns:
        The run. Under `multi-worker`, each worker but the chief gets None.

    Examples:
        >>> run = hatekeras.fit("bert_cnn", data=frame, epochs=2)
        >>> run.metrics["test"].macro_f1
    """
    if seeds < 1:
        raise HatekerasError(f"--seeds got {seeds}. Give 1 or more.")
    changes = overrides(
        settings, encoder=encoder, epochs=epochs, limit=limit, seed=seed, protocol=protocol
    )
    job = (sources_in(data), name, Path(workdir).expanduser(), data_options(reading))
    recipe, start = recipe_and_start(model, start_from, changes, paper)
    from hatekeras.training.adapting import plan_adaptation
    from hatekeras.training.planning import make_plan

    plan = plan_adaptation(start, recipe, *job) if start else make_plan(recipe, *job)
    first = plan.recipe.training.seed
    repeats = [_with_seed(plan, seed) for seed in range(first + 1, first + seeds)]
    run = train_plan(plan, strategy, resume, checkpoint_minutes, no_export)
    for repeat in repeats:
        train_plan(repeat, strategy, resume, checkpoint_minutes, no_export=True)
    return run


def recipe_and_start(
    model: Place | None, start_from: Place | None, changes: Mapping[str, Any], paper: bool
) -> tuple[Recipe, "Run | None"]:
    """Returns the recipe that `fit`'s arguments describe, and the model to start from, if any."""
    if start_from is not None:
        from hatekeras.api.locating import open_run
        from hatekeras.training.adapting import adapted_recipe

        other = None if model is None else load_recipe(os.fspath(model), paper=paper)
        start = open_run(start_from)
        return adapted_recipe(start, other, changes), start
    if model is None:
        raise HatekerasError(
            "Name a recipe with --model, such as bert_cnn, or a model with --from."
        )
    return load_recipe(os.fspath(model), changes, paper=paper), None


def _with_seed(plan: "Plan", seed: int) -> "Plan":
    from hatekeras.runs.run import check_name
    from hatekeras.runs.seeds import name_of_seed

    check_name(name := name_of_seed(plan.name, seed))
    return replace(plan, name=name, recipe=changed(plan.recipe, {"training.seed": seed}))


def train_plan(
    plan: "Plan", strategy: StrategyName, resume: bool, minutes: float, no_export: bool
) -> "TrainedRun | Any":
    """Trains a plan and exports the run. A worker that is not the chief gets None."""
    from hatekeras.api.run import TrainedRun
    from hatekeras.training.trainer import trained_run

    with trained_run(plan, strategy, resume=resume, minutes=minutes) as run:
        if run is None:
            return None
        trained = TrainedRun.of_new_run(run, plan.workdir, no_export)
    trained._sources = plan.sources
    return trained
