"""`hatekeras distill`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import CheckpointMinutes, OneRun, Resume, Strategy
from hatekeras.cli.data_flags import with_flags
from hatekeras.cli.export import finish_training
from hatekeras.cli.recipe_flags import SettingFlags
from hatekeras.errors import HatekerasError


@with_flags
def distill(
    flags: SettingFlags,
    run: OneRun,
    model: Annotated[
        str, Option(metavar="RECIPE|FILE.yaml", help="student is a bert-tiny, and cnn0 a TextCNN.")
    ] = "student",
    texts: Annotated[
        list[str] | None,
        Option(metavar="NAME|FILE", help="More texts, which need no labels. May be repeated."),
    ] = None,
    variants: Annotated[
        int, Option(metavar="N", min=0, max=100, help="Altered copies of each text to learn from.")
    ] = 4,
    data: Annotated[
        list[str] | None,
        Option(metavar="NAME|FILE", help="The teacher's data, if its files have moved."),
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="[default: <recipe>-<teacher>]")
    ] = None,
    workdir: Annotated[
        Path | None, Option(metavar="DIR", help="Where runs/ goes.  [default: the teacher's]")
    ] = None,
    strategy: Strategy = "auto",
    resume: Resume = False,
    checkpoint_minutes: CheckpointMinutes = 3,
) -> None:
    """Train a small, fast student on the scores of a run or an ensemble."""
    from hatekeras.runs.run import Run, default_name

    teacher = Run.open(run.expanduser())

    from hatekeras.distilling import inherited_settings, plan_student, taught
    from hatekeras.reports.comparison import print_student
    from hatekeras.training.resuming import trained_run

    recipe = flags.load(model, under=inherited_settings(teacher))
    name = name or default_name(recipe.name, teacher.manifest.name)
    if name == teacher.manifest.name:
        raise HatekerasError(f"{name!r} is the teacher's name. Give the student another --name.")
    workdir = (workdir or teacher.workdir).expanduser()
    plan = plan_student(teacher, recipe, data or [], name, workdir)
    plan = taught(plan, teacher, texts or [], flags, variants)
    with trained_run(plan, strategy, resume=resume, minutes=checkpoint_minutes) as student:
        if student:
            print_student(student, teacher)
            finish_training(student, workdir)
