"""`hatekeras.compare`, which measures several models on the same rows."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hatekeras.api.arguments import Data, Place, data_options, public, sources_in
from hatekeras.api.locating import open_run
from hatekeras.api.matrix import score_matrix
from hatekeras.api.members import known_sources, with_predictions
from hatekeras.data.file_names import source_name
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.comparison import COMPARED_SPLITS, Comparison, compare_predictions
from hatekeras.evaluation.matrix import Matrix
from hatekeras.evaluation.outside_scores import OutsideScores
from hatekeras.evaluation.predictions import Predictions
from hatekeras.files.tables.table import DataOptions, FrameSource, plain_value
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
    scores: Any = None,
    score_column: str | Sequence[str] = (),
    score_threshold: float | None = None,
    **reading: Any,
) -> Comparison | Matrix:
    """Sets models side by side. A run that was trained with several seeds counts with them all.

    Args:
        models: With `data`, anything that `load` takes. Without, two or more runs with the same
            data and splits, which are compared by their stored predictions.
        data: Datasets to score every model on, each by itself.
        split: The split of each. By default it is `test`, or for a new table every new row.
        policy: A site's own rules, as in `load`, for every model. It needs `data`.
        scores: An outside system's scores for `data`, or a dict of them by each system's name.
            A table's path or a DataFrame is matched to `data` by its texts, or else by a column of
            ids or a pandas index that both have. Scores with none of those are matched by order.
        score_column: The columns of scores in those tables or, with no `scores`, in `data`.
        score_threshold: The lowest outside score that counts as hateful. By default it is 0.5.
        **reading: How to read `data`, as in `fit`.

    Returns:
        With `data`, a matrix of metrics, gains over the first model, and speed. For two models,
        its `decisions` say whether the second decides better than the first. Without `data`, the
        runs' metrics, size and speed, how they differ, and each one's gain over the best.

    Examples:
        >>> hatekeras.compare([first, second]).best
        >>> hatekeras.compare(["moderator", first], data=["mhs", frame]).to_latex()
        >>> hatekeras.compare([first], frame, scores={"tfidf": probabilities[:, 1]})
    """
    frames, options = known_sources(models), data_options(reading)
    sources, tables, outside = sources_in(data), _score_tables(scores), None
    score_columns = [score_column] if isinstance(score_column, str) else list(score_column)
    if tables or score_columns:
        outside = OutsideScores(tables, score_columns, score_threshold, options, len(sources) > 1)
    elif score_threshold is not None:
        raise HatekerasError("--score-threshold needs --scores or --score-column. Leave it out.")
    if sources:
        return score_matrix(models, sources, split, options, load_policy(policy), outside)
    if outside:
        raise HatekerasError("Outside scores need the labelled rows. Name them with --data.")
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


def _score_tables(scores: Any) -> dict[str, str | list[Any]]:
    """Returns each outside system's scores, keyed by its name.

    A system is named after its key in a dict, its file, or its Series.
    """
    if isinstance(scores, Mapping):
        return {str(name): _score_table(each) for name, each in scores.items()}
    if scores is None:
        return {}
    if isinstance(scores, str | os.PathLike):
        scores = [scores]
    if isinstance(scores, list | tuple) and all(isinstance(s, str | os.PathLike) for s in scores):
        paths = [os.fspath(each) for each in scores]
        names = [source_name(path) for path in paths]
        pairs = zip(names, paths, strict=True)
        return {name if names.count(name) == 1 else path: path for name, path in pairs}
    name = getattr(scores, "name", None)
    return {name if isinstance(name, str) else "outside": _score_table(scores)}


def _score_table(scores: Any) -> str | list[Any]:
    if isinstance(scores, str | os.PathLike):
        return os.fspath(scores)
    if hasattr(scores, "iloc"):
        return FrameSource(scores if scores.ndim == 2 else scores.to_frame("score"))
    array = np.asarray(scores)
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if array.ndim != 1:
        # Do not guess the column: scikit-learn sorts classes by name, so either may be hate's.
        raise HatekerasError(
            f"An array of scores needs one number for each row, and this has the shape "
            f"{array.shape}. Pass the hateful class's column, such as probabilities[:, 1]."
        )
    return list(plain_value(array))


def _more_seeds(runs: dict[str, Run], split: str) -> dict[str, list[Predictions]]:
    """Returns, for each run, the predictions of its repeats with other seeds.

    A repeat that the user listed among `runs` is left out, since it is compared as a run of its
    own.
    """
    named, first = {run.manifest.run_id for run in runs.values()}, next(iter(runs.values()))
    return {
        name: [
            read_aligned({"first": first, "seed": seed}, split)["seed"]
            for seed in other_seeds(run)
            if seed.manifest.run_id not in named
        ]
        for name, run in runs.items()
    }
