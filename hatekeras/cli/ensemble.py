"""`hatekeras ensemble`"""

import json
import math
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from hatekeras.cli.arguments import AsJson, NoExport, Runs, Workdir
from hatekeras.errors import HatekerasError
from hatekeras.runtime import start_tensorflow


def ensemble(
    runs: Runs,
    rule: Annotated[
        Literal["mean", "max", "product", "vote", "stack"], Option(help="How to fuse the members.")
    ],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="[default: <rule>-<data>]")
    ] = None,
    workdir: Workdir = Path(),
    weights: Annotated[
        str | None, Option(metavar="W,W,...", help="For mean: a weight for each member.")
    ] = None,
    learner: Annotated[
        Literal["logistic", "least-squares"] | None, Option(help="For stack.  [default: logistic]")
    ] = None,
    features: Annotated[
        Literal["probabilities", "decisions", "both"] | None,
        Option(help="For stack: what it sees of each member.  [default: probabilities]"),
    ] = None,
    fit_on: Annotated[
        Literal["out_of_fold", "calibration", "validation"] | None,
        Option(help="For stack.  [default: the first of these that all members have]"),
    ] = None,
    ablate: Annotated[
        bool, Option("--ablate", help="Search backwards for the best subset of the members.")
    ] = False,
    beam: Annotated[
        int | None, Option(metavar="N", min=1, max=100, help="The search's width.  [default: 1]")
    ] = None,
    tune_threshold: Annotated[
        bool, Option("--tune-threshold", help="Choose the threshold for macro-F1 on validation.")
    ] = False,
    no_export: NoExport = False,
    as_json: AsJson = False,
) -> None:
    """Combine runs from their stored predictions, and export them as one SavedModel."""
    from hatekeras.runs.manifests import Ensemble
    from hatekeras.runs.members import open_alike
    from hatekeras.runs.run import check_name, default_name

    stacking = {"learner": learner, "features": features, "fit_on": fit_on}
    stacking = {option: value for option, value in stacking.items() if value}
    if stacking and rule != "stack":
        raise HatekerasError(f"--{next(iter(stacking)).replace('_', '-')} needs --rule stack.")
    if weights is not None and (rule != "mean" or ablate or beam):
        raise HatekerasError("--weights needs --rule mean, and cannot go with --ablate.")
    member_weights = None if weights is None else _parse_weights(weights, len(runs))
    settings = Ensemble.model_validate(
        {
            "rule": rule,
            "member_weights": member_weights,
            "tune_threshold": tune_threshold,
            **stacking,
        }
    )
    members = open_alike(runs)
    name = name or default_name(rule, next(iter(members.values())).manifest.data["name"])
    check_name(name)
    if name in members:
        raise HatekerasError(f"{name!r} is a member's name. Give the ensemble another --name.")

    start_tensorflow()
    from hatekeras.cli.export import export_new_run
    from hatekeras.ensembles.job import combine
    from hatekeras.reports.comparison import print_comparison
    from hatekeras.reports.page import write_report

    workdir = workdir.expanduser()
    run, comparison = combine(members, settings, name, workdir, beam or (1 if ablate else None))
    report = write_report(run)
    if as_json:
        export = None if no_export else export_new_run(run, workdir)
        print(
            json.dumps(
                comparison | {"run": str(run.folder), "export": export}, indent=2, default=str
            )
        )
        return
    print_comparison(comparison)
    print(f"Run:    {run.folder}\nReport: {report}", flush=True)
    if not no_export and (export := export_new_run(run, workdir)):
        print(f"Export: {export}")


def _parse_weights(text: str, count: int) -> list[float]:
    try:
        weights = [float(part) for part in text.split(",")]
    except ValueError:
        weights = []
    if len(weights) != count or min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise HatekerasError(
            f"--weights got {text!r}. Give {count} numbers of 0 or more, not all 0, such as "
            f"{','.join(['2', *'1' * (count - 1)])}."
        )
    return weights
