"""`hatekeras.compare`"""

from collections.abc import Sequence

from hatekeras.api.arguments import Place, public
from hatekeras.api.locating import open_run
from hatekeras.api.members import known_sources, with_predictions
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.comparison import COMPARED_SPLITS, Comparison, compare_predictions
from hatekeras.files.tables.table import DataOptions
from hatekeras.runs.members import read_aligned


@public
def compare(runs: Sequence[Place]) -> Comparison:
    """Compares runs by their stored predictions.

    Args:
        runs: Two or more runs with the same data and splits.

    Returns:
        Their metrics, size and speed, how they differ, and each one's gain over the best.

    Example:
        >>> hatekeras.compare([first, second]).best
    """
    frames = known_sources(runs)
    if len(opened := with_predictions(list(map(open_run, runs)), frames, DataOptions())) < 2:
        raise HatekerasError("Give two or more runs to compare. For one, use 'hatekeras evaluate'.")
    found = compare_predictions({split: read_aligned(opened, split) for split in COMPARED_SPLITS})
    costs = {name: run.manifest.cost.serving for name, run in opened.items()}
    caveats = dict.fromkeys(caveat for run in opened.values() for caveat in run.manifest.caveats)
    return found.model_copy(update={"costs": costs, "caveats": tuple(caveats)})
