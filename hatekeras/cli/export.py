"""`hatekeras export`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hatekeras.errors import HatekerasError
from hatekeras.runtime import start_tensorflow

if TYPE_CHECKING:
    from hatekeras.runs.run import Run


def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder, such as runs/NAME.")],
    workdir: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where saved_models/ goes.  [default: beside runs/]"),
    ] = None,
) -> None:
    """Export a run as the next version of its SavedModel, and print the path."""
    from hatekeras.runs.run import Run

    opened = Run.open(run.expanduser())

    start_tensorflow()
    from hatekeras.inference.export import export_run

    print(export_run(opened, (workdir or opened.workdir).expanduser()).folder)


def export_new_run(run: "Run", workdir: Path) -> Path:
    """Exports a run that a command has just stored, and says so if only this step fails."""
    from hatekeras.inference.export import export_run

    try:
        return export_run(run, workdir).folder
    except HatekerasError as error:
        raise HatekerasError(
            f"{error} The run itself is saved: finish with 'hatekeras export {run.folder}'."
        ) from error
