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
    from hatekeras.runs.exports import newest_export_of

    start_tensorflow()
    from hatekeras.inference.export import export_run

    try:
        return (newest_export_of(run) or export_run(run, workdir)).folder
    except HatekerasError as error:
        raise HatekerasError(
            f"{error} The run itself is saved: finish with 'hatekeras export {run.folder}'."
        ) from error


def finish_training(run: "Run", workdir: Path) -> None:
    """Prints a new run's figures, and exports it."""
    from hatekeras.reports.tables import print_caveats, print_influential, print_summary

    for split_metrics in run.read_metrics().values():
        print_summary(split_metrics)
    if influential := run.manifest.findings.get("influential"):
        print_influential(influential)
    if run.manifest.threshold is not None:
        threshold = f"{run.manifest.threshold:.4f}"
        print(f"Threshold: {threshold}. It was chosen on validation, which flatters those figures.")
    print_caveats(run.manifest.caveats)
    print(f"Run:    {run.folder}", flush=True)
    print(f"Export: {export_new_run(run, workdir)}")
