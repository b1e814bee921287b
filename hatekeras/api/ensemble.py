"""`hatekeras.ensemble`, which combines several runs into one model."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hatekeras.api.arguments import Data, Place, data_options, public, sources_in
from hatekeras.api.locating import own_run
from hatekeras.api.members import known_sources, with_predictions
from hatekeras.api.run import TrainedRun
from hatekeras.errors import HatekerasError
from hatekeras.recipes.error_messages import explain_mistake
from hatekeras.runs.manifests import Ensemble
from hatekeras.runs.run import check_name, default_name
from hatekeras.runtime import start_keras


@public
def ensemble(
    runs: Sequence[Place],
    rule: str,
    *,
    data: Data = None,
    name: str | None = None,
    workdir: Place = ".",
    weights: Sequence[float] | None = None,
    learner: str | None = None,
    features: str | None = None,
    fit_on: str | None = None,
    ablate: bool = False,
    beam: int | None = None,
    tune_threshold: bool = False,
    no_export: bool = False,
    **reading: Any,
) -> TrainedRun:
    """Combines runs from their stored predictions, and exports them as one model.

    Args:
        runs: The members, which must have the same data and splits, unless imported or packed.
        rule: `mean`, `max`, `product`, `vote` or `stack`.
        data: The rows to score such a member on. By default, those of the other members.
        name: The new run's name. By default, `<rule>-<data>`.
        workdir: The folder for `runs/` and `saved_models/`.
        weights: For `mean`, a weight for each member.
        learner: For `stack`, `logistic` or `least-squares`.
        features: For `stack`, the members' `probabilities`, their `decisions` or `both`.
        fit_on: For `stack`, `out_of_fold`, `calibration` or `validation`.
        ablate: Whether to search for the best subset of the members.
        beam: The width of that search.
        tune_threshold: Whether to choose the threshold with the best macro-F1 on validation.
        no_export: Whether to store the run without exporting it.
        **reading: How to read `data`, as in `fit`.

    Returns:
        The ensemble's run. Its `comparison` compares it with its members.

    Examples:
        >>> hatekeras.ensemble([first, second], rule="mean").comparison
    """
    stacking = {"learner": learner, "features": features, "fit_on": fit_on}
    stacking = {option: value for option, value in stacking.items() if value}
    if stacking and rule != "stack":
        raise HatekerasError(f"--{next(iter(stacking)).replace('_', '-')} needs --rule stack.")
    if weights is not None:
        _check_weights(weights, len(runs), is_allowed=rule == "mean" and not (ablate or beam))
    given = {"rule": rule, "member_weights": weights, "tune_threshold": tune_threshold, **stacking}
    try:
        settings = Ensemble.model_validate(given)
    except ValidationError as error:
        raise HatekerasError(f"The ensemble's {explain_mistake(error, given)}") from error

    folder = Path(workdir).expanduser()
    frames = known_sources(runs)
    opened = [own_run(run, folder) for run in runs]
    members = with_predictions(opened, sources_in(data) or frames, data_options(reading))
    name = name or default_name(rule, next(iter(members.values())).manifest.data.name)
    check_name(name)
    if name in members:
        raise HatekerasError(f"{name!r} is a member's name. Give the ensemble another --name.")
    start_keras()
    from hatekeras.ensembles.job import combine

    run, comparison = combine(members, settings, name, folder, beam or (1 if ablate else None))
    trained = TrainedRun.of_new_run(run, folder, no_export)
    trained.comparison, trained._sources = comparison, sources_in(data) or frames
    return trained


def _check_weights(weights: Sequence[float], count: int, is_allowed: bool) -> None:
    if not is_allowed:
        raise HatekerasError("--weights needs --rule mean, and cannot go with --ablate.")
    if len(weights) != count or min(weights) < 0 or not 0 < sum(weights) < math.inf:
        example = "2" + ",1" * (count - 1)
        raise HatekerasError(
            f"--weights takes {count} numbers of 0 or more, not all 0, such as {example}."
        )
