"""`hatekeras reproduce`"""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from hatekeras.cli.arguments import AsJson
from hatekeras.errors import HatekerasError, quoted
from hatekeras.runtime import start_tensorflow
from hatekeras.storage import explain_write_errors, replacing_file

logger = logging.getLogger(__name__)


def reproduce(
    paper: Annotated[Literal["zhou", "mnassri", "mitre"], Argument(metavar="zhou|mnassri|mitre")],
    scale: Annotated[
        Literal["paper", "cpu", "smoke"],
        Option(help="paper needs a GPU, cpu takes hours on 2 cores, and smoke takes minutes."),
    ] = "cpu",
    datasets: Annotated[
        list[str] | None,
        Option("--data", metavar="NAME", help="Train for this dataset alone. Can be repeated."),
    ] = None,
    seeds: Annotated[
        int, Option(metavar="N", min=1, max=100, help="Train each model this many times.")
    ] = 1,
    workdir: Annotated[
        Path, Option(metavar="DIR", help="Where runs/, pretrained/ and results/ go.")
    ] = Path(),
    no_training: Annotated[
        bool, Option("--no-training", help="Give the tables of the runs that are finished.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train what is missing of a paper's systems, and print its tables beside ours."""
    from hatekeras.experiments.agenda import make_agenda
    from hatekeras.experiments.running import expected_time, run_steps
    from hatekeras.experiments.schema import load_experiment
    from hatekeras.experiments.tables import lay_out

    experiment, workdir = load_experiment(paper, scale), workdir.expanduser()
    if unknown := [name for name in datasets or () if name not in experiment.datasets]:
        raise HatekerasError(
            f"This paper has no tables of {quoted(unknown)}. "
            f"Give --data one of {quoted(experiment.datasets)}."
        )
    agenda = make_agenda(experiment, workdir, seeds)
    if not any(agenda.steps.values()):
        raise HatekerasError(
            "None of this paper's datasets could be had. See 'hatekeras data list'."
        )
    if datasets and not any(agenda.steps[name] for name in datasets):
        reason = next(iter(agenda.left_out[datasets[0]].values()))
        raise HatekerasError(
            f"Nothing can be trained for '{datasets[0]}'. {reason} "
            f"Give --data one of {quoted([name for name, of in agenda.steps.items() if of])}."
        )
    if pending := agenda.pending(datasets or ()):
        logger.info(
            "Jobs to do: %d, which take about %s on 2 CPU cores. %s",
            *(len(pending), expected_time(pending)),
            "With --no-training, none is started."
            if no_training
            else "You can stop at any time, and the same command goes on.",
        )
    else:
        logger.info("Nothing is left to train, so this takes a minute or two.")
    if not no_training:
        run_steps(pending, workdir)

    start_tensorflow()
    from hatekeras.experiments.measuring import measure

    results = measure(agenda)
    if not results.rows:
        raise HatekerasError(
            f"{workdir / 'runs'} has no finished run of this experiment. Leave out --no-training, "
            "or give the --workdir, --scale and --seeds that you trained with."
        )
    document, base = lay_out(experiment, results), workdir / "results" / f"{paper}-{scale}"
    texts = {".md": document.markdown(), ".json": results.to_json()}
    with explain_write_errors(base.parent):
        base.parent.mkdir(exist_ok=True)
    for suffix, text in texts.items():
        with replacing_file(base.with_suffix(suffix)) as file:
            file.write(text)
    document.write_page(base.with_suffix(".html"))
    print(texts[".json" if as_json else ".md"], end="", flush=True)
    logger.info("Written to %s.md, .json and .html", base)
