"""`hatekeras.tune`, which searches a recipe's hyperparameters with Optuna."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hatekeras.api.arguments import (
    SETTING_ARGUMENTS,
    Data,
    Place,
    data_options,
    overrides,
    public,
    sources_in,
)
from hatekeras.errors import require_extra
from hatekeras.recipes.loading import load_recipe
from hatekeras.recipes.schema import Recipe

if TYPE_CHECKING:
    from hatekeras.training.tuning import Search


@public
def tune(
    model: Place,
    data: Data = None,
    *,
    search: Sequence[str] = (),
    trials: int = 20,
    resume: bool = False,
    name: str | None = None,
    workdir: Place = ".",
    settings: Mapping[str, Any] | None = None,
    paper: bool = False,
    **others: Any,
) -> "Search":
    """Searches a recipe's settings on the validation split. Other arguments are as in `fit`.

    Args:
        search: Ranges such as `head.dropout=0.0:0.5`. By default, the learning rate, the dropout
            and the class weights.
        trials: How many trials to run in all.
        resume: Whether to resume a stored search.

    Returns:
        Each trial's score, and the file of the best recipe, which `fit` takes.

    Examples:
        >>> hatekeras.fit(hatekeras.tune("cnn0", data=frame, trials=5).best, data=frame)
    """
    flags = {key: others.pop(key) for key in SETTING_ARGUMENTS.keys() & others.keys()}
    changes, sources, options = overrides(settings, **flags), sources_in(data), data_options(others)

    def recipe_with(tried: Mapping[str, Any]) -> Recipe:
        return load_recipe(os.fspath(model), {**changes, **tried}, paper=paper)

    recipe, folder = recipe_with({}), Path(workdir).expanduser()
    require_extra("optuna", "tune")
    from hatekeras.training.planning import make_plan
    from hatekeras.training.tuning import default_searches, extremes, parse_space, run_search

    space = parse_space([search] if isinstance(search, str) else search or default_searches(recipe))
    for tried in extremes(space):
        recipe_with(tried)
    return run_search(
        lambda tried: make_plan(recipe_with(tried), sources, name, folder, options),
        space,
        trials,
        resume=resume,
    )
