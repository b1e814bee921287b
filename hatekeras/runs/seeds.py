"""Finds the runs that repeat a given run's training with other random seeds."""

from contextlib import suppress
from typing import Any

from hatekeras.errors import HatekerasError
from hatekeras.runs.run import Run


def name_of_seed(name: str, seed: int) -> str:
    return f"{name}-seed-{seed}"


def other_seeds(run: Run) -> list[Run]:
    """Returns the runs named `NAME-seed-*` beside `run` that differ from it only in the seed."""
    if not (run.manifest.recipe and run.is_measured):
        return []
    found = {}
    for folder in run.folder.resolve().parent.glob(f"{run.manifest.name}-seed-*"):
        with suppress(HatekerasError):
            other = Run.open(folder)
            if not other.is_archived and _training(other) == _training(run):
                found[other.recipe.training.seed] = other
    return [found[seed] for seed in sorted(found) if seed != run.recipe.training.seed]


def _training(run: Run) -> tuple[Any, ...]:
    manifest, settings = run.manifest, run.recipe.model_dump(exclude={"training": {"seed"}})
    return settings, manifest.task, manifest.data.fingerprint, manifest.inputs, manifest.versions
