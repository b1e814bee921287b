"""`hatekeras calibrate`"""

import json
from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import AsJson, HeldOutSplit, OneRun
from hatekeras.cli.data_flags import with_flags
from hatekeras.cli.shares import parse_share
from hatekeras.data.options import DataOptions
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.decisions import Goal
from hatekeras.runtime import start_tensorflow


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
    from hatekeras.reports.page import write_report
    from hatekeras.runs.additions import write_addition

    corpus = load_data(data, options, opened.manifest.protocol) if data else None
    calibration = calibrate_run(opened, goal, corpus, split)

    start_tensorflow()
    from hatekeras.inference.export import export_run

    export = export_run(opened, opened.workdir, calibration).folder
    write_addition(opened, "calibration", calibration.model_dump())
    write_report(opened)
    if as_json:
        print(json.dumps(calibration.model_dump() | {"export": str(export)}, indent=2))
    else:
        print_calibration(calibration)
        print(f"Export: {export}")


def _goal(**given: str | None) -> Goal:
    shares = {}
    for name, text in given.items():
        if text is not None:
            flag = f"--{name.replace('_', '-')}"
            shares[name] = parse_share(text, flag)
            if not 0 < shares[name] < 1:
                raise HatekerasError(f"{flag} got {text!r}. Give a share between 0% and 100%.")
    return Goal(**shares)
