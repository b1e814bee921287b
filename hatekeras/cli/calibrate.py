"""`hatekeras calibrate`"""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatekeras.cli.arguments import AsJson, HeldOutSplit, OneRun
from hatekeras.cli.data_flags import with_flags
from hatekeras.cli.shares import parse_share
from hatekeras.data.options import DataOptions
from hatekeras.errors import HatekerasError, HeldError
from hatekeras.evaluation.decisions import Calibration, Goal
from hatekeras.runtime import start_tensorflow

if TYPE_CHECKING:
    from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


@with_flags
def calibrate(
    options: DataOptions,
    run: OneRun,
    precision: Annotated[
        str | None,
        Option(
            metavar="SHARE",
            help="Of blocked texts, how many must be hateful.  [default: none blocked]",
        ),
    ] = None,
    recall: Annotated[
        str | None, Option(metavar="SHARE", help="Of hateful texts, how many must not be allowed.")
    ] = None,
    review_budget: Annotated[
        str | None, Option(metavar="SHARE", help="Of all texts, how many people can review.")
    ] = None,
    hate_share: Annotated[
        str | None,
        Option(
            metavar="SHARE", help="Of your texts, how many are hateful.  [default: as in the rows]"
        ),
    ] = None,
    data: Annotated[
        list[str] | None,
        Option(metavar="NAME|FILE", help="Labelled rows.  [default: the run's validation rows]"),
    ] = None,
    split: HeldOutSplit = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the same figures, and write nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fit a temperature and thresholds to a goal, and export a version that decides."""
    from hatekeras.runs.run import Run

    goal = _goal(
        precision=precision, recall=recall, review_budget=review_budget, hate_share=hate_share
    )
    if split and not data:
        raise HatekerasError("--split needs --data. Name the rows, or leave it out.")
    opened = Run.open(run.expanduser())

    from hatekeras.data.selection import load_data
    from hatekeras.inference.calibrating import calibrate_run
    from hatekeras.reports.decisions import print_calibration

    corpus = (
        load_data(data, options, opened.manifest.protocol, opened.manifest.task) if data else None
    )
    calibration = calibrate_run(opened, goal, corpus, split)

    export = None if dry_run else _keep(opened, calibration)
    if as_json:
        print(json.dumps(calibration.model_dump() | {"export": export}, indent=2, default=str))
        return
    print_calibration(calibration)
    if export:
        print(f"Export: {export}")


def _keep(run: "Run", calibration: Calibration) -> Path | None:
    start_tensorflow()
    from hatekeras.inference.export import export_run
    from hatekeras.reports.page import write_report
    from hatekeras.runs.additions import write_addition

    try:
        export = export_run(run, run.workdir, calibration).folder
    except HeldError as error:
        logger.warning("%s", error)
        export = None
    write_addition(run, "calibration", calibration.model_dump())
    write_report(run)
    return export


def _goal(**given: str | None) -> Goal:
    shares = {}
    for name, text in given.items():
        if text is not None:
            flag = f"--{name.replace('_', '-')}"
            shares[name] = parse_share(text, flag)
            if not 0 < shares[name] < 1:
                raise HatekerasError(f"{flag} got {text!r}. Give a share between 0% and 100%.")
    return Goal(**shares)
