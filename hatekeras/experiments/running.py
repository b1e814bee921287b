"""Runs each step in a subprocess, so that its peak memory is measured alone and then freed."""

import logging
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from hatekeras.errors import HatekerasError
from hatekeras.experiments.steps import ModelStep, PartStep
from hatekeras.reports.progress import format_duration
from hatekeras.runs.unfinished import is_unfinished

logger = logging.getLogger(__name__)

Steps = Sequence[PartStep | ModelStep]

_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def expected_time(steps: Steps) -> str:
    return format_duration(60 * sum(step.minutes for step in steps))


def run_steps(steps: Steps, workdir: Path, precision: str) -> None:
    for index, step in enumerate(steps):
        name, left = step.folder.name, expected_time(steps[index:])
        logger.info("Job %d/%d: %s. About %s of jobs are left.", index + 1, len(steps), name, left)
        place = [f"--name={name}", f"--workdir={workdir}"]
        if is_unfinished(step.folder):
            place.append("--resume")
        if isinstance(step, ModelStep):
            place.append(f"--set=training.precision={precision}")
        if status := _run([*step.arguments, *place]):
            cause = (
                "was killed, perhaps for lack of memory" if status < 0 else "failed, as said above"
            )
            raise HatekerasError(
                f"{name} {cause}. What is finished is kept: mend that, and run this command again."
            )


def _run(arguments: Sequence[str]) -> int:
    """Runs a hatekeras command and returns its status. A stop signal ends both processes."""
    stopped_by: list[int] = []
    command = [sys.executable, "-m", "hatekeras", *arguments]
    # The child has its own process group, so that Ctrl-C reaches it only once, through `pass_on`. A
    # second signal would abort the checkpoint that it writes as it stops.
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, process_group=0
    ) as process:

        def pass_on(number: int, _: object) -> None:
            stopped_by.append(number)
            process.terminate()

        heeded = [number for number in _STOPPING if signal.getsignal(number) != signal.SIG_IGN]
        handlers = {number: signal.signal(number, pass_on) for number in heeded}
        try:
            status = process.wait()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    if stopped_by:
        logger.info("Stopped. To go on, run the same 'hatekeras reproduce', with no --resume.")
        raise SystemExit(128 + stopped_by[0])
    return status
