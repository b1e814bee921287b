"""Tunes a recipe's hyperparameters with Optuna, scoring only the validation split."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import optuna
import yaml
from optuna import distributions
from optuna.trial import TrialState

from hatekeras.errors import DivergedError, HatekerasError
from hatekeras.files.atomic import replacing_file
from hatekeras.files.configs import parse_yaml
from hatekeras.recipes.schema import Recipe
from hatekeras.records import Displayable, Record
from hatekeras.runs.unfinished import locked, require_same
from hatekeras.sections import Section
from hatekeras.training.plan import Plan

logger = logging.getLogger(__name__)

BEST = "best.yaml"
_FORMAT_VERSION = 1
_RANDOM_TRIALS = 5

Space = dict[str, distributions.BaseDistribution]


class Search(Displayable, Record):
    """The result of a hyperparameter search.

    Attributes:
        metric: The name of the validation metric that was maximised.
        trials: Each trial's score and settings, best first.
        best: The YAML file with the best trial's recipe.
    """

    metric: str
    trials: list[tuple[float, dict[str, float | int | str]]]
    best: Path

    def sections(self) -> Iterator[Section]:
        rows = [
            [f"{score:.4f}", *map(_format_setting, settings.values())]
            for score, settings in self.trials
        ]
        yield Section("", [f"validation {self.metric}", *self.trials[0][1]], rows)
        yield Section(f"Best recipe: {self.best}")


def _format_setting(value: float | str) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def default_searches(recipe: Recipe) -> list[str]:
    """Returns the ranges that are searched when the user gives no `--search`."""
    if recipe.training.solver == "liblinear":
        grams = ["encoder.word_ngrams=[1]|[1,2]|[1,2,3]", "encoder.character_ngrams=[3]|[5]|[7]"]
        return [*grams, "encoder.skip_bigrams=0|2"]
    rate = recipe.training.learning_rate
    return [
        f"training.learning_rate={rate / 5:g}:{rate * 5:g}:log",
        "head.dropout=0.0:0.6",
        "training.class_weight_power=0.0:1.0",
    ]


def parse_space(searches: Iterable[str]) -> Space:
    """Parses `--search` values of the forms `a.b=LOW:HIGH`, `a.b=LOW:HIGH:log` and `a.b=X|Y`."""
    space: Space = {}
    for search in searches:
        name, _, values = (part.strip() for part in search.partition("="))
        try:
            space[name] = _distribution(values)
        except ValueError as error:
            raise HatekerasError(
                f"--search got {search!r}. Write it as head.dropout=0.0:0.5, as "
                "training.learning_rate=1e-5:1e-3:log, or as 'head.units=64|128'."
            ) from error
        if name.startswith("data.") or name == "training.monitor":
            raise HatekerasError(f"Trials that differ in {name} cannot be compared. Use --set.")
    return space


def _distribution(values: str) -> distributions.BaseDistribution:
    if "|" in values:
        return distributions.CategoricalDistribution(values.split("|"))
    low, high = values.removesuffix(":log").split(":")
    # Integer bounds, such as 2:8, give a range of integers. 0:1 is the exception, because a user
    # who types it means any fraction in between.
    if re.fullmatch(r"\d+:\d+", f"{low}:{high}") and int(high) > 1:
        return distributions.IntDistribution(int(low), int(high), values.endswith(":log"))
    return distributions.FloatDistribution(float(low), float(high), values.endswith(":log"))


def extremes(space: Space) -> Iterable[dict[str, Any]]:
    """Yields every choice and range endpoint, so that they can be validated before any trial."""
    for name, searched in space.items():
        ends = getattr(searched, "choices", None) or (vars(searched)["low"], vars(searched)["high"])
        yield from (_as_overrides({name: value}) for value in ends)


def _as_overrides(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: parse_yaml(value, f"--search {name}") if isinstance(value, str) else value
        for name, value in values.items()
    }


def run_search(
    plan_with: Callable[[Mapping[str, Any]], Plan], space: Space, trials: int, *, resume: bool
) -> Search:
    """Runs trials until `trials` are complete, and writes the best trial's recipe.

    Args:
        plan_with: A function that makes the plan for some overrides of the recipe's settings.
    """
    base = plan_with({})
    folder = base.workdir / "tuning" / base.name
    identity = {
        "format_version": _FORMAT_VERSION,
        **base.identity,
        "search": [f"{name}={each}" for name, each in sorted(space.items())],
    }
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with locked(folder, base.name):
        study = _open_study(folder, identity, resume=resume)
        from hatekeras.training.strategies import make_strategy
        from hatekeras.training.trainer import validation_score

        strategy = make_strategy("auto")
        while (done := len(study.get_trials(states=[TrialState.COMPLETE]))) < trials:
            # Each trial's sampler is seeded with the trial's number, so that a resumed search tries
            # the same settings as an uninterrupted one.
            seed = base.recipe.training.seed + done
            study.sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS)
            trial = study.ask(space)
            logger.info("Trial %d/%d: %s", done + 1, trials, trial.params)
            try:
                score = validation_score(plan_with(_as_overrides(trial.params)), strategy)
            except DivergedError:
                logger.warning("The loss turned NaN, so this trial scores 0.")
                score = 0.0
            study.tell(trial, score)
        best = plan_with(_as_overrides(study.best_params)).recipe.model_dump(mode="json")
        best["name"] += "_tuned"
        # `--limit` subsamples the data only to speed up the trials, so it is left out of the saved
        # recipe.
        best["training"]["limit"] = None
        with replacing_file(folder / BEST) as file:
            yaml.safe_dump(best, file, sort_keys=False, allow_unicode=True)
    ended = study.get_trials(states=[TrialState.COMPLETE])
    scores = [(trial.value or 0.0, {name: trial.params[name] for name in space}) for trial in ended]
    scores.sort(key=lambda pair: -pair[0])
    return Search(metric=base.recipe.training.monitor, trials=scores, best=folder / BEST)


def _open_study(folder: Path, identity: dict[str, Any], *, resume: bool) -> optuna.Study:
    storage = f"sqlite:///{quote(str(folder / 'study.db'))}"
    study = optuna.create_study(
        storage=storage, study_name="tune", direction="maximize", load_if_exists=True
    )
    if study.get_trials(states=[TrialState.COMPLETE]):
        if not resume:
            raise HatekerasError(
                f"{folder} holds a search already. Add --resume to go on with it, or pass another "
                "--name."
            )
        require_same(study.user_attrs["identity"], identity, folder.name)
    study.set_user_attr("identity", identity)
    return study
