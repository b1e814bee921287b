"""Turns an experiment into `pretrain` and `train` commands."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hatekeras.api.locating import open_run
from hatekeras.data.corpus import Corpus
from hatekeras.experiments.schema import Experiment, Model, Part
from hatekeras.recipes.loading import load_recipe
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.pretraining import PARTS_FOLDER
from hatekeras.runs.run import Run
from hatekeras.training.adapting import adapted_recipe

# Time estimates add this to each training job, for starting TensorFlow, reading the data, tracing
# the model and scoring.
_OVERHEAD_MINUTES = 0.3
# These overrides copy the papers, which truncate long texts and keep rare words in the vocabulary.
# Rare words are normally dropped to protect privacy, but these datasets are public.
_CUT_TEXTS, _RARE_WORDS = {"text.train_on_first_window": True}, {"text.min_texts": 1}
# When a stored run's settings are compared with those wanted, the floating-point precision is
# ignored, because it depends on the machine. A footnote reports it instead.
_ANY_PRECISION = {"training.precision": None}


@dataclass(frozen=True)
class PartStep:
    folder: Path
    part: Part
    arguments: tuple[str, ...]

    @property
    def minutes(self) -> float:
        return self.part.minutes


@dataclass(frozen=True)
class ModelStep:
    """The training of one model on one dataset with one seed.

    `parts` are the pre-training steps that it needs, in dependency order.
    """

    folder: Path
    model: Model
    paper: bool
    settings: dict[str, Any]
    corpus: Corpus
    parts: tuple[PartStep, ...]
    pace: float

    @cached_property
    def recipe(self) -> Recipe:
        if self.model.start:
            return adapted_recipe(open_run(self.model.start), None, self.settings)
        return load_recipe(str(self.model.recipe), self.settings, paper=self.paper)

    @property
    def minutes(self) -> float:
        rows = self.recipe.training.limit or len(self.corpus.split("train"))
        return _OVERHEAD_MINUTES + self.pace * rows / 1000

    @property
    def arguments(self) -> tuple[str, ...]:
        origin = (
            f"--from={self.model.start}" if self.model.start else f"--model={self.model.recipe}"
        )
        flags = ["train", origin, "--data", self.corpus.name, "--no-export"]
        if self.paper:
            flags.append("--paper")
        changes = (f"--set={name}={json.dumps(value)}" for name, value in self.settings.items())
        return (*flags, *changes)

    def is_done_by(self, run: Run) -> bool:
        """Whether `run`, whatever its name, was trained with this step's settings and data."""
        stored, wanted = run.manifest.recipe, self.recipe
        if stored is None or run.manifest.teacher or run.manifest.started_from != self.model.start:
            return False
        return (
            run.manifest.data.fingerprint == self._fingerprint
            and stored.encoder.source in wanted.encoder.sources
            and chosen_settings(stored) | _ANY_PRECISION == chosen_settings(wanted) | _ANY_PRECISION
        )

    @cached_property
    def _fingerprint(self) -> str:
        return self.corpus.fingerprint()


def chosen_settings(recipe: Recipe) -> dict[str, Any]:
    """Returns a recipe's settings by dotted name, except those that training fills in itself."""
    planned = {"encoder.source", "encoder.default_sources", "encoder.type"}
    if recipe.training.solver == "liblinear":
        planned.add("encoder.width")
    return {
        f"{section}.{name}": value
        for section, values in recipe.model_dump(mode="json").items()
        if isinstance(values, dict)
        for name, value in values.items()
        if f"{section}.{name}" not in planned
    }


def model_step(
    experiment: Experiment, key: str, corpus: Corpus, seed: int, workdir: Path
) -> ModelStep:
    model, dataset = experiment.models[key], experiment.datasets[corpus.name]
    every, words = experiment.every, dataset.words | {"scale": experiment.scale}

    def filled(value: Any) -> Any:
        return value.format(**words) if isinstance(value, str) else value

    parts = {f"{PARTS_FOLDER}/{filled(name)}": part for name, part in experiment.parts.items()}

    def needed_by(values: Any) -> list[PartStep]:
        steps = []
        for source in (value for value in values if isinstance(value, str) and value in parts):
            part = parts[source].model_copy(update={"title": filled(parts[source].title)})
            arguments = ("pretrain", *filled(part.command).split()) if part.command else ()
            steps += [*needed_by(arguments), PartStep(workdir / source, part, arguments)]
        return steps

    fixed = {"data.protocol": experiment.protocol, "training.seed": seed, **_CUT_TEXTS}
    given = dataset.set | model.set | every.set | fixed | ({} if model.start else _RARE_WORDS)
    settings = {name: filled(value) for name, value in given.items()}
    name = f"{experiment.name}-{experiment.scale}-{key}-{corpus.name}"
    if seed:
        name += f"-{seed}"
    return ModelStep(
        folder=workdir / "runs" / name,
        model=model,
        paper=model.paper and every.paper and not model.start,
        settings=settings,
        corpus=corpus,
        parts=tuple(needed_by(settings.values())),
        pace=every.pace or dataset.paces.get(key, model.pace),
    )


# A footnote lists the settings that differ from the paper's, except these. The seed varies on
# purpose, and `features.names` is only the path of some pretrained vectors, which bring their own
# footnote if they are a substitute.
_NAMED_ELSEWHERE = {"features.names", "training.seed"}


def footnotes_of(step: ModelStep, run: Run, key: str, at_paper_scale: Experiment) -> list[str]:
    """Returns footnotes on how a run's encoder, settings and data differ from the paper's."""
    original = model_step(at_paper_scale, key, step.corpus, 0, step.folder.parents[1])
    wanted = _title(original.recipe.encoder.sources[0], original)
    used = _title(str(run.recipe.encoder.source), step)
    footnotes = [f"Stand-in: {used}, for {wanted}."] if used != wanted else []

    ours, theirs = chosen_settings(run.recipe), chosen_settings(original.recipe)
    changes = [
        f"{name} is {value}, not {'unset' if theirs.get(name) is None else theirs[name]}"
        for name, value in ours.items()
        if value != theirs.get(name) and name not in _NAMED_ELSEWHERE
    ]
    if changes:
        footnotes.append(f"Other settings than at paper scale: {'; '.join(changes)}.")
    if inherited := run.manifest.inherited_data:
        footnotes.append(f"{step.model.start} has also learnt from {', '.join(inherited)}.")
    said = {*step.corpus.caveats, *(stand_in.caveat for stand_in in run.manifest.stand_ins)}
    return footnotes + [caveat for caveat in run.manifest.caveats if caveat not in said]


def _title(source: str, step: ModelStep) -> str:
    titles = (each.part.title for each in step.parts if each.folder.match(source))
    return next(titles, source)
