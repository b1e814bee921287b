"""Defers Ctrl-C and SIGTERM until a checkpoint has been written."""

import logging
import signal
import threading
from typing import Any, Self

logger = logging.getLogger(__name__)


class Interruptions:
    """Defers the first Ctrl-C or SIGTERM until `raise_if_pending` is called.

    A second signal is not deferred, so the user can still stop the process at once.
    """

    def __init__(self) -> None:
        self.pending: int | None = None
        self._handlers: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        # Python lets only the main thread set a signal handler.
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self._handlers[number] = signal.signal(number, self._record)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._restore()
        if kind is None:
            self.raise_if_pending()

    def _record(self, number: int, _: object) -> None:
        self.pending = number
        self._restore()

    def _restore(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def raise_if_pending(self) -> None:
        if self.pending:
            logger.info("Stopped. To go on from here, run the same command with --resume.")
            if self.pending == signal.SIGINT:
                raise KeyboardInterrupt
            # By the shell's convention, a process that a signal ends exits with 128 + its number.
            raise SystemExit(128 + self.pending)
