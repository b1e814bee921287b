"""Trains an experiment's missing runs, measures all of them, and writes its tables."""

import logging
from collections.abc import Sequence
from pathlib import Path

from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.experiments.plan import plan_experiment
from hatekeras.experiments.running import expected_time, run_steps
from hatekeras.experiments.schema import Paper, Scale, load_experiment
from hatekeras.experiments.tables import lay_out
from hatekeras.files.atomic import explain_write_errors, replacing_file
from hatekeras.reports.document import write_page
from hatekeras.runtime import start_keras
from hatekeras.sections import as_csv, as_latex

logger = logging.getLogger(__name__)


def reproduce(
    paper: Paper,
    scale: Scale,
    data: Sequence[str],
    system: Sequence[str],
    precision: str,
    seeds: int,
    workdir: Path,
    no_training: bool,
) -> Path:
    """Runs `hatekeras reproduce`, and returns the path of the result files without a suffix."""
    experiment = load_experiment(paper, scale)
    if unknown := [name for name in data if name not in experiment.datasets]:
        raise HatekerasError(
            f"This paper has no tables of {quoted(unknown)}. "
            f"Give --data one of {quoted(experiment.datasets)}."
        )
    known = dict.fromkeys(
        key for name in data or experiment.datasets for key in experiment.systems_of(name)
    )
    if unknown := [key for key in system if key not in known]:
        raise HatekerasError(
            f"These tables have no system {quoted(unknown)}. {suggest(unknown[0], known)}"
        )
    plan = plan_experiment(experiment, workdir, seeds)
    if not (trainable := [name for name, steps in plan.steps.items() if steps]):
        raise HatekerasError(
            "None of this paper's datasets could be had. See 'hatekeras data list'."
        )
    if data and set(data).isdisjoint(trainable):
        reason = next(iter(plan.left_out[data[0]].values()))
        raise HatekerasError(
            f"Nothing can be trained for '{data[0]}'. {reason} "
            f"Give --data one of {quoted(trainable)}."
        )
    if pending := plan.pending(data, system):
        names = ", ".join(step.folder.name for step in pending)
        logger.info(
            "Jobs to do: %d, which take about %s on 2 CPU cores. %s",
            len(pending),
            expected_time(pending),
            f"With --no-training, none is started: {names}."
            if no_training
            else "You can stop at any time, and the same command goes on.",
        )
    else:
        logger.info("Nothing is left to train, so this takes a minute or two.")
    if not no_training:
        run_steps(pending, workdir, precision)

    start_keras()
    from hatekeras.experiments.measuring import measure

    if not (results := measure(plan)).rows:
        raise HatekerasError(
            f"{workdir / 'runs'}/ has no finished run of this experiment. Leave out --no-training, "
            "or give the --workdir, --scale and --seeds that you trained with."
        )
    document, base = lay_out(experiment, results), workdir / "results" / f"{paper}-{scale}"
    with explain_write_errors(base.parent):
        base.parent.mkdir(exist_ok=True)
    texts = {".md": document.markdown(), ".json": results.to_json()}
    for suffix, write in ((".csv", as_csv), (".tex", as_latex)):
        texts[suffix] = write(document.plain_sections()) + "\n"
    for suffix, text in texts.items():
        with replacing_file(base.with_suffix(suffix)) as file:
            file.write(text)
    write_page(base.with_suffix(".html"), "document.html", document=document)
    logger.info("Written to %s.md, .json, .html, .csv and .tex", base)
    return base
