"""Defers Ctrl-C and SIGTERM until a checkpoint has been written."""

import logging
import signal
import threading
from typing import Any, Self

logger = logging.getLogger(__name__)


class Interruptions:
    """Records the first signal, for `obey` to raise later. A second signal acts at once."""

    def __init__(self) -> None:
        self.pending: int | None = None
        self._handlers: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self._handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._restore()
        if kind is None:
            self.obey()

    def _note(self, number: int, _: object) -> None:
        self.pending = number
        self._restore()

    def _restore(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def obey(self) -> None:
        if self.pending:
            logger.info("Stopped. To go on from here, run the same command with --resume.")
            is_ctrl_c = self.pending == signal.SIGINT
            raise KeyboardInterrupt if is_ctrl_c else SystemExit(128 + self.pending)
