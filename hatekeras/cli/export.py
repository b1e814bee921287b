"""`hatekeras export`"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatekeras.cli.arguments import OneRun
from hatekeras.errors import HatekerasError, HeldError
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
    force: Annotated[
        bool, Option("--force", help="Export it even over a newer or a calibrated model.")
    ] = False,
) -> None:
    """Export a run as the next version of its SavedModel, and print the path."""
    from hatekeras.runs.run import Run

    opened = Run.open(run.expanduser())

    start_tensorflow()
    from hatekeras.inference.export import export_run
    from hatekeras.inference.tf_serving import write_configs

    folder = export_run(opened, (workdir or opened.workdir).expanduser(), force=force).folder
    print(folder, flush=True)
    if serving_config:
        print(*write_configs(folder.parent), sep="\n")


def export_new_run(run: "Run", workdir: Path) -> Path | None:
    """Exports a run that a command has just stored. If the run is held back, it says why."""
    from hatekeras.runs.exports import base_folder, versions
    from hatekeras.runs.rollout import exports_of

    if existing := exports_of(run, versions(base_folder(workdir, run.manifest.name))):
        return existing[-1].folder
    start_tensorflow()
    from hatekeras.inference.export import export_run

    try:
        return export_run(run, workdir).folder
    except HeldError as error:
        logger.warning("%s", error)
        return None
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
    if exports and (export := export_new_run(run, workdir)):
        print(f"Export: {export}")
