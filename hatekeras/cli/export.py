"""`hatekeras export`"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatekeras.cli.arguments import OneRun
from hatekeras.errors import HatekerasError
from hatekeras.runtime import start_tensorflow

if TYPE_CHECKING:
    from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


def export(
    run: OneRun,
    workdir: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where saved_models/ goes.  [default: beside runs/]"),
    ] = None,
    serving_config: Annotated[
        bool, Option("--serving-config", help="Write TF Serving's model and batching configs too.")
    ] = False,
) -> None:
    """Export a run as the next version of its SavedModel, and print the path."""
    from hatekeras.runs.run import Run

    opened = Run.open(run.expanduser())

    start_tensorflow()
    from hatekeras.inference.export import export_run
    from hatekeras.inference.tf_serving import write_configs

    folder = export_run(opened, (workdir or opened.workdir).expanduser()).folder
    print(folder, flush=True)
    if serving_config:
        print(*write_configs(folder.parent), sep="\n")


def export_new_run(run: "Run", workdir: Path) -> Path:
    """Exports a run that a command has just stored, and says so if only this step fails."""
    from hatekeras.runs.exports import is_calibrated, newest_export_of

    if existing := newest_export_of(run):
        return existing.folder
    if is_calibrated(workdir, run.manifest.name):
        logger.warning(
            "The last version of %s was calibrated, and this one is not. Until you run 'hatekeras "
            "calibrate %s', it gives no decision, nor does a server that takes it up.",
            *(run.manifest.name, run.folder),
        )
    start_tensorflow()
    from hatekeras.inference.export import export_run

    try:
        return export_run(run, workdir).folder
    except HatekerasError as error:
        raise HatekerasError(
            f"{error} The run itself is saved: finish with 'hatekeras export {run.folder}'."
        ) from error


def finish_training(run: "Run", workdir: Path, *, exports: bool = True) -> None:
    """Prints a new run's figures, and exports it."""
    from hatekeras.reports.page import write_report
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
    print(f"Report: {write_report(run)}", flush=True)
    if exports:
        print(f"Export: {export_new_run(run, workdir)}")
