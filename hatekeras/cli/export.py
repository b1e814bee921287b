"""`hatekeras export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hatekeras.runtime import start_tensorflow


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
