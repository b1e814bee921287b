"""Shows how far training has come, on standard error."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from hatekeras.files.escaping import printable

logger = logging.getLogger(__name__)

_SECONDS_BEFORE_FIRST_LINE = 15
_SECONDS_BETWEEN_LINES = 60


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.title()}: " if record.levelno >= logging.WARNING else ""
        # `sys.stderr` is looked up on each call, because a progress bar replaces it while it runs.
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    """Prints the `hatekeras` logger to stderr, unless the caller has configured that logger."""
    ours = logging.getLogger("hatekeras")
    if ours.handlers or ours.level:
        yield
        return
    ours.handlers, ours.propagate = [_StandardError()], False
    ours.setLevel(logging.INFO)
    try:
        yield
    finally:
        ours.handlers, ours.propagate = [], True
        ours.setLevel(logging.NOTSET)


def format_duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m {seconds:02}s" if minutes else f"{seconds}s"


class StepProgress:
    """Shows the time left: as a bar on a terminal, and otherwise as a log line each minute."""

    def __init__(self, steps_per_epoch: int, epochs: int, done: int = 0) -> None:
        self._steps_per_epoch = steps_per_epoch
        self._epochs = epochs
        self._total = steps_per_epoch * epochs
        self._done = self._done_before = done
        self._first_done_at = self._next_line_at = 0.0
        console = Console(stderr=True, force_jupyter=False)
        self._bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not console.is_interactive,
        )
        self._task = self._bar.add_task("starting", total=self._total, completed=done)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def advance(self) -> None:
        now = time.monotonic()
        self._done += 1
        if self._done == self._done_before + 1:
            # The first step traces the graph, so it is left out of the estimate.
            self._first_done_at = now
            self._next_line_at = now + _SECONDS_BEFORE_FIRST_LINE
            return
        pace = (now - self._first_done_at) / (self._done - self._done_before - 1)
        left = pace * (self._total - self._done)
        epoch = 1 + (self._done - 1) // self._steps_per_epoch
        status = f"epoch {epoch}/{self._epochs}, about {format_duration(left)} left"
        self._bar.update(self._task, completed=self._done, description=status)
        if self._bar.disable and now >= self._next_line_at:
            self._next_line_at = now + _SECONDS_BETWEEN_LINES
            logger.info("Step %d/%d, %s", self._done, self._total, status)


def tracked(texts: Sequence[str]) -> Iterator[str]:
    """Yields the texts to be scored, and logs an estimate of the time left once a minute."""
    started = said = time.monotonic()
    for done, text in enumerate(texts):
        if done and (now := time.monotonic()) - said >= _SECONDS_BETWEEN_LINES:
            said, left = now, (now - started) * (len(texts) / done - 1)
            logger.info("Text %d/%d, about %s left", done, len(texts), format_duration(left))
        yield text
