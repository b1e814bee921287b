"""Writes decisions to the store before the client is answered.

If a write fails, the client still gets its scores.
"""

import asyncio
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue

from hatekeras.review.entries import Entry
from hatekeras.review.recording import Receipt, record
from hatekeras.review.store import Store, StoreError
from hatekeras.server import monitoring

_SECONDS_TO_WAIT = 3


class Recorder:
    """Writes all waiting requests in one transaction, since each transaction costs a disk sync."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._jobs: SimpleQueue[tuple[Sequence[Entry], Future[list[Receipt] | None]]] = (
            SimpleQueue()
        )
        self._writing_since: float | None = None
        threading.Thread(target=self._work, daemon=True).start()

    async def record(self, entries: Sequence[Entry]) -> list[Receipt] | None:
        """Returns the entries' receipts, or None if the write failed or did not finish in time."""
        receipts, since = None, self._writing_since
        # If an earlier write is already overdue, this request gives up at once instead of waiting.
        if since is None or time.monotonic() - since < _SECONDS_TO_WAIT:
            written: Future[list[Receipt] | None] = Future()
            self._jobs.put((entries, written))
            waited = asyncio.wrap_future(written)
            await asyncio.wait([waited], timeout=_SECONDS_TO_WAIT)
            receipts = None if waited.cancel() else waited.result()
        if receipts is None:
            monitoring.UNRECORDED.inc(len(entries))
            monitoring.warn("Decisions are not being recorded, so moderators will not see them.")
        return receipts

    def _work(self) -> None:
        while True:
            jobs = [self._jobs.get()]
            jobs += (self._jobs.get() for _ in range(self._jobs.qsize()))
            if jobs := [job for job in jobs if job[1].set_running_or_notify_cancel()]:
                receipts = self._write([entry for entries, _ in jobs for entry in entries])
                remaining = iter(receipts or ())
                for entries, written in jobs:
                    written.set_result(receipts and list(islice(remaining, len(entries))))

    def _write(self, entries: Sequence[Entry]) -> list[Receipt] | None:
        self._writing_since = time.monotonic()
        try:
            return record(self.store, entries)
        except Exception as error:
            # Every error is caught, to keep the writer thread alive. An unexpected one is logged by
            # its type alone, because its message might quote a user's text.
            monitoring.warn(str(error) if isinstance(error, StoreError) else type(error).__name__)
            return None
        finally:
            self._writing_since = None
