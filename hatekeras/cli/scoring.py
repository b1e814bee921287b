"""The commands that use a trained model."""

import logging
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit

import hatekeras
from hatekeras.api.arguments import data_options, parse_share
from hatekeras.cli.flags import (
    ENGINE,
    LABELLED,
    POLICY,
    READING,
    REQUIRED,
    SECTIONS,
    AsJson,
    Flag,
    Format,
    Model,
    OneRun,
    datasets,
    show,
    switch,
    with_flags,
)
from hatekeras.errors import HatekerasError, suggest

logger = logging.getLogger(__name__)

_FORMATS = Literal["table", "jsonl", "csv", "hateval-a", "hateval-b"]
_SPLIT = Flag(str, "SPLIT", "Of --data.  [default: validation; all for a file with no split]")


@with_flags(
    input=Flag(
        list[str], "FILE|FOLDER|-", "A table, a site's export, or one text a line. May be repeated."
    ),
    output=Flag(Path, "FILE", "Write here, not to standard output."),
    format=Flag(_FORMATS, None, "[default: table; with --output, by its suffix]"),
    explain=switch("Add the words, and the passage, behind each score."),
    policy=POLICY,
    **SECTIONS,
    engine=ENGINE,
    **READING,
)
def predict(
    model: Model,
    texts: Annotated[list[str] | None, Argument(metavar="TEXT", help="Texts to score.")] = None,
    **flags: Any,
) -> None:
    """Score texts with a trained model."""
    from hatekeras.scoring.tables import score_table

    sources = flags.pop("input", ())
    writing = [flags.pop(name, None) for name in ("output", "format", "explain")]
    classifier = hatekeras.load(model, flags.pop("engine", None), policy=flags.pop("policy", None))
    sections = {name: flags.pop(name, None) for name in SECTIONS}
    score_table(classifier, texts, sources, data_options(flags), *writing, **sections)


@with_flags(
    data=datasets("A named dataset or a table.", REQUIRED),
    split=Flag(str, "SPLIT", "train, validation, test or all.  [default: test, or all new rows]"),
    policy=POLICY,
    engine=ENGINE,
    **LABELLED,
)
def evaluate(model: Model, as_json: AsJson = False, form: Format = "table", **flags: Any) -> None:
    """Measure a model on labelled data."""
    show(hatekeras.evaluate(model, **flags), as_json, form)


@with_flags(
    precision=Flag(str, "SHARE", "Of blocked texts, how many must be hateful. Unset, none is."),
    recall=Flag(str, "SHARE", "Of hateful texts, how many must not be allowed."),
    review_budget=Flag(str, "SHARE", "Of all texts, how many people can review."),
    hate_share=Flag(str, "SHARE", "Of your texts, how many are hateful.  [default: the rows']"),
    data=datasets("In place of the run's validation rows. A budget alone needs no labels."),
    attribute=Flag(str, "NAME", "Set this attribute's thresholds, in place of hate's."),
    fit_temperature=switch("Rescale the scores too, so that 0.8 is right 8 times in 10."),
    split=_SPLIT,
    name=Flag(str, "NAME", "Calibrate a copy of this name."),
    dry_run=switch("Print the same results, and write nothing."),
    engine=ENGINE,
    **LABELLED,
)
def calibrate(run: OneRun, as_json: AsJson = False, form: Format = "table", **flags: Any) -> None:
    """Set thresholds to allow, review or block, and export."""
    show(hatekeras.calibrate(run, **flags), as_json, form)


@with_flags(
    cases=Flag(
        list[str],
        "NAME|FILE|none",
        "HateCheck in a language, such as hatecheck-es, or cases in its layout. May be repeated.  "
        "[default: hatecheck]",
    ),
    data=datasets("Labelled texts to measure bias on, and to probe in place of the cases."),
    split=_SPLIT,
    identity_column=Flag(
        list[str],
        "NAME",
        "A column of --data with group names, or with one group's shares. May be repeated.  "
        "[default: find groups by their names in the texts]",
    ),
    attribute=Flag(str, "NAME", "Measure bias in this attribute's score, in place of hate's."),
    fail_under=Flag(
        list[str],
        "[KIND=]SHARE",
        "Exit with 1 if the accuracy on the cases is lower. KIND is overall, hateful or "
        "non_hateful. May be repeated.",
    ),
    threshold=Flag(float, "SCORE", "Flag from here.  [default: what the model holds for hate]"),
    engine=ENGINE,
    **LABELLED,
)
def audit(model: Model, as_json: AsJson = False, form: Format = "table", **flags: Any) -> None:
    """Show where a model fails, as on HateCheck."""
    gates = list(map(_parse_fail_under, flags.pop("fail_under", ())))
    show(found := hatekeras.audit(model, **flags), as_json, form)
    missed = [(kind, least) for kind, least in gates if found.accuracy(kind) < least]
    for kind, least in missed:
        reached = found.accuracy(kind)
        logger.error("The %s accuracy is %.2f%%, under %.4g%%.", kind, 100 * reached, 100 * least)
    raise Exit(1 if missed else 0)


def _parse_fail_under(text: str) -> tuple[str, float]:
    from hatekeras.evaluation.audit.results import KINDS

    kind, _, share = text.rpartition("=")
    if (kind := kind.strip().replace("-", "_") or "overall") not in KINDS:
        raise HatekerasError(f"--fail-under has no kind {kind!r}. {suggest(kind, KINDS)}")
    return kind, parse_share(share, "--fail-under")


@with_flags(
    data=datasets("Score every model on this, as one column.  [default: the runs' own rows]"),
    split=Flag(str, "SPLIT", "Of each --data.  [default: test, or all new rows]"),
    policy=POLICY,
    scores=Flag(list[str], "FILE", "An outside system's scores for --data. May be repeated."),
    score_column=Flag(
        list[str], "NAME", "A column of outside scores, in --scores or else in --data."
    ),
    score_threshold=Flag(float, "SCORE", "Outside scores are hateful from here.  [default: 0.5]"),
    fail_if_worse=switch("Exit with 1 if the second of two models decides worse on --data."),
    **LABELLED,
)
def compare(
    models: Annotated[
        list[str], Argument(metavar="MODEL", help="Runs, or with --data any models.")
    ],
    as_json: AsJson = False,
    form: Format = "table",
    **flags: Any,
) -> None:
    """Compare models, or a candidate with the live one."""
    is_gate = flags.pop("fail_if_worse")
    if is_gate and not (len(models) == 2 and flags.get("data")):
        raise HatekerasError(
            "--fail-if-worse takes two models and labelled comments: compare LIVE CANDIDATE "
            "--data FILE."
        )
    show(found := hatekeras.compare(models, **flags), as_json, form)
    if is_gate:
        rivals = getattr(found, "decisions", None)
        if not rivals:
            raise HatekerasError(
                "--data labels nothing that both models score. Give labelled hate."
            )
        if rivals.verdict == "worse":
            logger.error("%s", rivals.summary)
            raise Exit(1)


@with_flags(
    host=Flag(str, "H", "Any but loopback needs a key.", "127.0.0.1"),
    port=Flag(int, "P", "0 takes a free one.", 8501, (0, 65535)),
    engine=ENGINE,
    policy=Flag(Path, "FILE", "A site's own rules, in YAML. An edit applies within two seconds."),
    backend=Flag(str, "URL", "TF Serving's REST address.  [default: score here]"),
    api_key=Flag(str, "KEY", "What clients must send.", envvar="HATEKERAS_API_KEY"),
    no_api_key=switch("Serve other machines without a key."),
    map=Flag(list[str], "ATTRIBUTE[=CLASS,...]", "Answer it with the hate score, or with classes."),
    language=Flag(list[str], "CODE", "Serve it. May be repeated.  [default: the model's]"),
    pass_unreadable=switch("Hold no text for being unreadable, unless the policy says to."),
    fill_unscored=Flag(bool, None, "Give OpenAI clients a 0 for what is not scored.", True),
    feedback=Flag(Path, "FILE.jsonl", "Keep moderators' corrections here."),
    store=Flag(str, "FILE|URL", "Record decisions in SQLite or PostgreSQL, for review."),
    keep_days=Flag(float, "N", "Days to keep stored texts.  [default: 90]", None, (0.01, None)),
    webhook=Flag(str, "URL", "Send each verdict here."),
    webhook_secret=Flag(str, "SECRET", "Signs webhooks.", envvar="HATEKERAS_WEBHOOK_SECRET"),
    shadow=Flag(str, "MODEL", "Score a candidate too, which decides nothing."),
    max_queue=Flag(int, "N", "Short requests that may wait before 429.", 256, (1, None)),
    timeout=Flag(float, "SECONDS", "For scoring, before 504.", 60, (0.01, 3600)),
)
def serve(model: Model, **flags: Any) -> None:
    """Serve the APIs of Perspective, OpenAI and TF Serving."""
    from hatekeras.server import app
    from hatekeras.server.attributes import AttributeMap

    names = ("map", "language", "pass_unreadable", "fill_unscored")
    app.serve(model, AttributeMap(*(flags.pop(name, ()) for name in names)), **flags)
