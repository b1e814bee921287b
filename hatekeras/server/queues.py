"""Batches concurrent requests for the model, and keeps large ones from delaying small ones."""

import math
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

from hatekeras.policy.judge import Row
from hatekeras.server import monitoring
from hatekeras.server.errors import ApiError
from hatekeras.server.versions import Text, Version

# A model call cannot be interrupted, so short, medium and long requests have separate queues and
# threads. Each tuple is (largest request in characters, share of --max-queue, minimum threads).
# "short" has two threads, so that a second batch can use the other cores while the first is in a
# single-core op.
_QUEUES = {"short": (2_000, 1, 2), "medium": (21_000, 1 / 4, 1), "long": (math.inf, 1 / 16, 1)}
_BATCH_CHARACTERS = 6_000
# Scoring a text has a fixed overhead, which costs about as much as this many characters.
_OVERHEAD_PER_TEXT = 10


def _cost(texts: Sequence[Text]) -> int:
    return sum(map(len, texts)) + _OVERHEAD_PER_TEXT * len(texts)


@dataclass(eq=False)
class _Job:
    """One request's texts, on their way through the queue.

    `taken` counts the texts that have been put in a batch. `rows` has the model's outputs so far,
    by each text's index.
    """

    version: Version
    texts: Sequence[Text]
    future: Future[list[Row]] = field(default_factory=Future)
    rows: dict[int, Row] = field(default_factory=dict)
    taken: int = 0


class Queues:
    def __init__(self, max_waiting: int, threads: int) -> None:
        self._queues = [
            (largest, _Queue(name, math.ceil(share * max_waiting), max(threads, min_threads)))
            for name, (largest, share, min_threads) in _QUEUES.items()
        ]

    def submit(self, version: Version, texts: Sequence[Text]) -> Future[list[Row]]:
        """Queues one or more texts. Cancelling the future drops those that are still waiting."""
        job, cost = _Job(version, texts), _cost(texts)
        next(queue for largest, queue in self._queues if cost <= largest).add(job)
        return job.future


class _Queue:
    def __init__(self, name: str, max_jobs: int, threads: int) -> None:
        self._jobs: deque[_Job] = deque()
        self._max_jobs, self._changed = max_jobs, threading.Condition()
        monitoring.WAITING.labels(name).set_function(lambda: len(self._jobs))
        for _ in range(threads):
            threading.Thread(target=self._work, daemon=True).start()

    def add(self, job: _Job) -> None:
        with self._changed:
            if len(self._jobs) >= self._max_jobs:
                raise ApiError(429, "Too many requests are waiting. Try again in a second.")
            self._jobs.append(job)
            self._changed.notify()
        job.future.add_done_callback(self._drop_if_cancelled)

    def _drop_if_cancelled(self, future: Future[list[Row]]) -> None:
        """Removes a cancelled request, so that it no longer counts against the queue's limit."""
        if future.cancelled():
            with self._changed:
                self._jobs = deque(job for job in self._jobs if job.future is not future)

    def _work(self) -> None:
        while True:
            if batch := self._take():
                self._score(batch)
            # `batch` refers to the model that scored it. Without this `del`, an idle thread would
            # keep an old model in memory after a new version has replaced it.
            del batch

    def _take(self) -> list[tuple[_Job, int]]:
        """Builds a batch round-robin from the waiting requests, without waiting for it to fill."""
        batch: list[tuple[_Job, int]] = []
        room = _BATCH_CHARACTERS
        with self._changed:
            self._changed.wait_for(lambda: self._jobs)
            while self._jobs:
                job = self._jobs[0]
                cost = _cost([job.texts[job.taken]])
                if batch and (cost > room or job.version is not batch[0][0].version):
                    self._changed.notify()
                    break
                self._jobs.popleft()
                if job.future.done():
                    continue
                batch.append((job, job.taken))
                job.taken, room = job.taken + 1, room - cost
                if job.taken < len(job.texts):
                    self._jobs.append(job)
        return batch

    def _score(self, batch: list[tuple[_Job, int]]) -> None:
        monitoring.BATCH_TEXTS.observe(len(batch))
        try:
            rows = batch[0][0].version.score([job.texts[index] for job, index in batch])
        except Exception as error:
            for job, _ in batch:
                with suppress(InvalidStateError):
                    job.future.set_exception(error)
            return
        for (job, index), row in zip(batch, rows, strict=True):
            job.rows[index] = row
            if len(job.rows) == len(job.texts):
                with suppress(InvalidStateError):
                    job.future.set_result([row for _, row in sorted(job.rows.items())])
