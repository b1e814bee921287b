"""`hatekeras tune`"""

from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import Resume
from hatekeras.cli.data_flags import with_flags
from hatekeras.cli.recipe_flags import RecipeFlags
from hatekeras.errors import require_extra


@with_flags
def tune(
    flags: RecipeFlags,
    searches: Annotated[
        list[str] | None,
        Option(
            "--search",
            metavar="a.b=RANGE",
            help="LOW:HIGH, LOW:HIGH:log or ONE|OTHER. May be repeated.  "
            "[default: the rate, dropout and class weights]",
        ),
    ] = None,
    trials: Annotated[int, Option(metavar="N", min=1, help="How many, in all.")] = 20,
    resume: Resume = False,
) -> None:
    """Search a recipe's settings on the validation split, and write the best as a recipe."""
    recipe = flags.recipe()
    require_extra("optuna", "tune")

    from hatekeras.reports.tables import print_table
    from hatekeras.training import tuning

    space = tuning.parse_space(searches or tuning.default_searches(recipe))
    for overrides in tuning.extremes(space):
        flags.recipe(overrides)
    study, best = tuning.search(flags.plan, space, trials, resume=resume)
    ended = [trial for trial in study.trials if trial.value is not None]
    rows = [
        [f"{trial.value:.4f}", *(_shown(trial.params[name]) for name in space)]
        for trial in sorted(ended, key=lambda trial: -(trial.value or 0))
    ]
    print_table([f"validation {recipe.training.monitor}", *space], rows, figures=True)
    print(f"Best recipe: {best}")


def _shown(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
