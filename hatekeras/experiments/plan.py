"""Works out which of an experiment's runs exist, which can be trained, and which cannot."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hatekeras.data.catalog import load_dataset
from hatekeras.errors import HatekerasError, UnavailableError
from hatekeras.experiments.schema import Experiment
from hatekeras.experiments.steps import ModelStep, PartStep, model_step
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExperimentPlan:
    """The training steps of an experiment, keyed by dataset and then by model.

    `steps` has one step for each seed. `left_out` has the reason why a model cannot be trained.
    """

    experiment: Experiment
    workdir: Path
    seeds: int
    steps: dict[str, dict[str, list[ModelStep]]]
    left_out: dict[str, dict[str, str]]

    def stored_runs(self) -> list[Run]:
        runs = []
        for folder in sorted(self.workdir.glob("runs/[!.]*/")):
            with suppress(HatekerasError):
                runs.append(Run.open(folder))
        return runs

    def pending(
        self, datasets: Collection[str] = (), systems: Collection[str] = ()
    ) -> list[PartStep | ModelStep]:
        """Lists the training steps that have yet to run, in order of seed.

        Only those that `systems` need on `datasets` are listed. An empty filter means all.
        """
        runs, steps = self.stored_runs(), []
        for name in datasets or self.steps:
            needed = {key for each in systems for key in self.experiment.members_of(name, each)}
            for key, seeds in self.steps[name].items():
                if key in needed or not systems:
                    steps += seeds
        pending: dict[Path, PartStep | ModelStep] = {}
        for step in sorted(steps, key=lambda step: step.recipe.training.seed):
            if not find_run(step, runs):
                pending |= {part.folder: part for part in step.parts if not part.folder.exists()}
                pending[step.folder] = step
        return list(pending.values())


def find_run(step: ModelStep, runs: list[Run]) -> Run | None:
    """Returns the newest stored run that matches a step, or None.

    The best-scoring one is not chosen, because retraining would then cherry-pick lucky runs.
    """
    return max(filter(step.is_done_by, runs), key=lambda run: run.manifest.created, default=None)


def plan_experiment(experiment: Experiment, workdir: Path, seeds: int) -> ExperimentPlan:
    plan = ExperimentPlan(experiment, workdir, seeds, {}, {})
    load_once = cache(load_dataset)
    for name, dataset in experiment.datasets.items():
        keys = experiment.models_of(name)
        wanted = [key for key in keys if dataset.only is None or key in dataset.only]
        plan.left_out[name] = dict.fromkeys(keys, f"It is not trained at {experiment.scale} scale.")
        plan.steps[name] = {}
        if not wanted:
            continue
        try:
            corpus = load_once(dataset.trained_on or name, experiment.protocol)
        except UnavailableError as error:
            logger.warning("%s is left out. %s", dataset.title, error)
            plan.left_out[name] = dict.fromkeys(keys, f"The dataset '{name}' could not be had.")
            continue
        for key in wanted:
            steps = [model_step(experiment, key, corpus, seed, workdir) for seed in range(seeds)]
            if absent := [p for p in steps[0].parts if not (p.arguments or p.folder.exists())]:
                source = absent[0].folder.relative_to(workdir)
                plan.left_out[name][key] = f"It needs {absent[0].part.title}, in {source}."
            else:
                plan.steps[name][key] = steps
                del plan.left_out[name][key]
    return plan
