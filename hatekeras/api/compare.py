"""`hatekeras.compare`"""

from collections.abc import Sequence
from typing import Any

from hatekeras.api.arguments import Data, Place, data_options, public, sources_in
from hatekeras.api.locating import open_run
from hatekeras.api.matrix import score_matrix
from hatekeras.api.members import known_sources, with_predictions
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.comparison import COMPARED_SPLITS, Comparison, compare_predictions
from hatekeras.evaluation.matrix import Matrix
from hatekeras.evaluation.predictions import Predictions
from hatekeras.files.tables.table import DataOptions
from hatekeras.policy.loading import PolicySource, load_policy
from hatekeras.runs.members import read_aligned
from hatekeras.runs.run import Run
from hatekeras.runs.seeds import other_seeds


@public
def compare(
    models: Sequence[Place],
    data: Data = None,
    *,
    split: str | None = None,
    policy: PolicySource = None,
    **reading: Any,
) -> Comparison | Matrix:
    """Sets models side by side. A run that was trained with several seeds counts with them all.

    Args:
        models: With `data`, anything that `load` takes. Without, two or more runs with the same
            data and splits, which are compared by their stored predictions.
        data: Datasets to score every model on, each by itself.
        split: The split of each. By default it is `test`, or for a new table every new row.
        policy: A site's own rules, as in `load`, for every model. It needs `data`.
        **reading: How to read `data`, as in `fit`.

    Returns:
        With `data`, a matrix of metrics, gains over the first model, and speed. For two models,
        its `decisions` say whether the second decides better than the first. Without `data`, the
        runs' metrics, size and speed, how they differ, and each one's gain over the best.

    Examples:
        >>> hatekeras.compare([first, second]).best
        >>> hatekeras.compare(["moderator", first], data=["mhs", frame]).to_latex()
    """
    frames, options = known_sources(models), data_options(reading)
    if sources := sources_in(data):
        return score_matrix(models, sources, split, options, load_policy(policy))
    if policy is not None:
        raise HatekerasError("--policy needs comments to decide about. Name them with --data.")
    if split or options != DataOptions():
        raise HatekerasError("Those flags say how to read --data. Name it, or leave them out.")
    if len(opened := with_predictions(list(map(open_run, models)), frames, options)) < 2:
        raise HatekerasError("Give two or more runs to compare. For one, use 'hatekeras evaluate'.")
    found = compare_predictions(
        {split: read_aligned(opened, split) for split in COMPARED_SPLITS},
        more_seeds={split: _more_seeds(opened, split) for split in COMPARED_SPLITS},
    )
    costs = {name: run.manifest.cost.serving for name, run in opened.items()}
    caveats = dict.fromkeys(caveat for run in opened.values() for caveat in run.manifest.caveats)
    return found.model_copy(update={"costs": costs, "caveats": tuple(caveats)})


def _more_seeds(runs: dict[str, Run], split: str) -> dict[str, list[Predictions]]:
    """A seed that was named beside its run is compared with it, and so is not pooled."""
    named, first = {run.manifest.run_id for run in runs.values()}, next(iter(runs.values()))
    return {
        name: [
            read_aligned({"first": first, "seed": seed}, split)["seed"]
            for seed in other_seeds(run)
            if seed.manifest.run_id not in named
        ]
        for name, run in runs.items()
    }
