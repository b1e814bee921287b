"""Shadow deployment: a candidate model scores live comments, to be compared with the served one.

Its decisions are only stored, and no response waits for them.
"""

import threading
from collections.abc import Mapping
from queue import Full, Queue

from hatekeras.errors import HatekerasError
from hatekeras.policy.judge import Comment, Judge
from hatekeras.review.shadows import record_shadows
from hatekeras.review.store import Store
from hatekeras.server import monitoring
from hatekeras.server.versions import Version

_MAX_WAITING_REQUESTS = 200


class Shadow:
    def __init__(self, version: Version, store: Store) -> None:
        self.version, self._store = version, store
        self._jobs: Queue[tuple[Judge, Mapping[int, Comment]]] = Queue(_MAX_WAITING_REQUESTS)
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, judge: Judge, comments: Mapping[int, Comment]) -> None:
        """Queues comments, keyed by record number, or drops them if the queue is full."""
        try:
            self._jobs.put_nowait((judge, comments))
        except Full:
            monitoring.UNSHADOWED.inc(len(comments))

    def _work(self) -> None:
        while True:
            judge, comments = self._jobs.get()
            try:
                score = self.version.under(judge.policy).score
                rows = score([each.text for each in comments.values()])
                rulings = judge.rule(list(comments.values()), rows, score)
                decisions = dict(zip(comments, (each.decision for each in rulings), strict=True))
                record_shadows(self._store, self.version.name, decisions)
            except Exception as error:
                # Every error is caught, to keep the thread alive. An unexpected one is logged by
                # its type alone, because its message might quote a user's text.
                cause = str(error) if isinstance(error, HatekerasError) else type(error).__name__
                monitoring.warn(f"The --shadow model missed some comments. {cause}")
                monitoring.UNSHADOWED.inc(len(comments))
