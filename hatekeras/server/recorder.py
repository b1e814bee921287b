"""Puts each decision on the disk before it is answered, and lets scoring go on if that fails."""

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
    """Writes all the requests that are waiting in one transaction, since each costs a disk sync."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._jobs: SimpleQueue[tuple[Sequence[Entry], Future[list[Receipt] | None]]] = (
            SimpleQueue()
        )
        self._writing_since: float | None = None
        threading.Thread(target=self._work, daemon=True).start()

    async def record(self, entries: Sequence[Entry]) -> list[Receipt] | None:
        """Returns None if the entries are not known to be on the disk."""
        receipts, since = None, self._writing_since
        # While a write hangs, later requests need not each wait to find that out.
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
            # This thread must outlive any fault. Another error's message might quote a text.
            monitoring.warn(str(error) if isinstance(error, StoreError) else type(error).__name__)
            return None
        finally:
            self._writing_since = None
