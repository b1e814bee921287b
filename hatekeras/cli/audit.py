"""`hatekeras audit`"""

import json
import logging
from collections.abc import Container
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from hatekeras.cli.arguments import AsJson, HeldOutSplit, Model
from hatekeras.cli.data_flags import with_flags
from hatekeras.cli.shares import parse_share
from hatekeras.data.options import DataOptions
from hatekeras.data.tables.table import TableOptions
from hatekeras.errors import HatekerasError, suggest

if TYPE_CHECKING:
    from hatekeras.evaluation.audit import Findings
    from hatekeras.inference.auditing import Suite
    from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)

# Each gate, and the labels of the cases that it counts.
_GATES = {"overall": {True, False}, "hateful": {True}, "non_hateful": {False}}


@with_flags
def audit(
    options: DataOptions,
    model: Model,
    cases: Annotated[
        str | None,
        Option(metavar="FILE|none", help="Cases in HateCheck's layout.  [default: HateCheck]"),
    ] = None,
    data: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|FILE",
            help="Labelled texts to disguise and to join.  [default: the cases]",
        ),
    ] = None,
    split: HeldOutSplit = None,
    fail_under: Annotated[
        list[str] | None,
        Option(
            metavar="[KIND=]SHARE",
            help="Exit with 1 if the accuracy on the cases is lower. KIND is overall, hateful or "
            "non_hateful. May be repeated.",
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        Option(
            metavar="SCORE", min=0, max=1, help="Flag from here.  [default: 0.5, or a tuned one]"
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show where a model fails: by function, group, disguise and length."""
    from hatekeras.runs.exports import find_model, run_of

    gates = [_gate(text) for text in fail_under or []]
    if (cases == "none" or split) and not data:
        flag = "--split" if split else "--cases none"
        raise HatekerasError(f"{flag} needs --data. Name labelled texts, or leave it out.")
    found = find_model(model)

    from hatekeras.data.selection import load_data
    from hatekeras.inference.auditing import audit_model
    from hatekeras.reports.audit import print_audit

    suite = _suite(cases, options)
    labels = {case.is_hateful for case in suite.cases} if suite else set()
    _require_cases(gates, [kind for kind, counted in _GATES.items() if labels & counted])
    corpus = (
        load_data(data, options, found.manifest.protocol, found.manifest.task) if data else None
    )
    findings = audit_model(found, suite, corpus, split, threshold)
    if as_json:
        print(json.dumps(findings, indent=2))
    else:
        print_audit(findings)
    if run := run_of(found):
        _keep(run, findings)
    # The model may have learnt from every case of a kind.
    _require_cases(gates, findings["cases"] or ())
    missed = [(kind, least) for kind, least in gates if findings["cases"][kind]["value"] < least]
    for kind, least in missed:
        reached = findings["cases"][kind]["value"]
        logger.error("The %s accuracy is %.2f%%, under %.4g%%.", kind, 100 * reached, 100 * least)
    raise Exit(1 if missed else 0)


def _require_cases(gates: list[tuple[str, float]], kinds: Container[str]) -> None:
    if unmet := [kind for kind, _ in gates if kind not in kinds]:
        raise HatekerasError(
            f"--fail-under has no cases to judge '{unmet[0]}' by. Pass other --cases."
        )


def _gate(text: str) -> tuple[str, float]:
    kind, _, share = text.rpartition("=")
    kind = kind.strip().replace("-", "_") or "overall"
    if kind not in _GATES:
        raise HatekerasError(f"--fail-under has no kind {kind!r}. {suggest(kind, _GATES)}")
    return kind, parse_share(share, "--fail-under")


def _suite(cases: str | None, options: TableOptions) -> "Suite | None":
    from hatekeras.data.catalog import published_file
    from hatekeras.data.functional_cases import read_cases
    from hatekeras.data.labelled_files import source_name
    from hatekeras.inference.auditing import HATECHECK, Suite

    if cases == "none":
        return None
    if cases in (None, "hatecheck"):
        path = published_file("hatecheck", "test")
        return Suite(HATECHECK, read_cases(str(path), TableOptions()))
    reading = TableOptions(("test_case",), options.separator, options.encoding, options.sheet)
    return Suite(f"the file {source_name(cases)}", read_cases(cases, reading))


def _keep(run: "Run", findings: "Findings") -> None:
    from hatekeras.reports.page import write_report
    from hatekeras.runs.additions import write_addition

    try:
        write_addition(run, "audit", findings)
        logger.info("The audit is in %s", write_report(run))
    except HatekerasError as error:
        # A gate must still work on a model that is mounted read-only.
        logger.warning("The audit is not kept with the run. %s", error)
