"""`hatekeras train`"""

from hatekeras.cli.arguments import CheckpointMinutes, NoExport, Resume, Strategy
from hatekeras.cli.data_flags import with_flags
from hatekeras.cli.export import finish_training
from hatekeras.cli.recipe_flags import RecipeFlags


@with_flags
def train(
    flags: RecipeFlags,
    strategy: Strategy = "auto",
    resume: Resume = False,
    checkpoint_minutes: CheckpointMinutes = 3,
    no_export: NoExport = False,
) -> None:
    """Train a recipe, store the run and export it as a SavedModel."""
    plan = flags.plan()

    from hatekeras.training.resuming import trained_run

    with trained_run(plan, strategy, resume=resume, minutes=checkpoint_minutes) as run:
        if run:
            finish_training(run, plan.workdir, exports=not no_export)
