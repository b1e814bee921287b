"""Runs an ONNX graph on windows of token ids, and spreads that work over the CPU's cores."""

import ctypes
import math
import os
import sys
from collections import deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from threading import Event, Lock
from time import monotonic
from typing import Any
from weakref import WeakSet

import numpy as np

from hatekeras.runtime import scoring_threads, start_onnx_runtime
from hatekeras.scoring.engines import WHOLE_NETWORK

INPUT = "token_ids"
# More than four threads do not speed up a single window.
_MAX_THREADS_PER_WINDOW = 4
_READ_AHEAD = 32
# One short text gives one or two windows, and for so few a thread pool costs more than it saves.
_MIN_WINDOWS_FOR_POOL = 3
# A short text that follows a pause of this many seconds is scored on one core. The other cores are
# asleep by then and their caches are cold, so using them would cost extra CPU time.
_PAUSE = 0.02

_Flags = dict[str, np.ndarray]


def open_session(model: bytes, threads: int) -> Any:
    onnxruntime = start_onnx_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    # With this option on, ONNX Runtime would cache a memory plan for every sequence length it sees.
    options.enable_mem_pattern = False
    # ONNX Runtime's threads would otherwise busy-wait after each call, which uses more CPU time
    # than scoring a short text.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class _ReadAhead:
    """A queue of numbered windows for the worker threads, one of which refills it when it runs low.

    Advancing `windows` cleans and tokenises texts. That is over twice as fast for many texts in a
    row as between two runs of the network, which evicts everything else from the CPU's cache.
    """

    def __init__(self, windows: Iterable[list[int]]) -> None:
        self._unread, self._reading = enumerate(windows), Lock()
        self._ready: deque[tuple[int, list[int]]] = deque()
        self._is_read = False

    def take(self) -> tuple[int, list[int]] | None:
        """Returns the next window with its index, or None when all have been taken."""
        while True:
            # The flag is read before the queue, since another thread could add the last windows and
            # set the flag just after this one has found the queue empty.
            is_read = self._is_read
            # A thread waits for the lock only if no window is ready for it to score.
            if len(self._ready) < _READ_AHEAD and self._reading.acquire(blocking=not self._ready):
                try:
                    self._read_more()
                finally:
                    self._reading.release()
            with suppress(IndexError):
                return self._ready.popleft()
            if is_read:
                return None

    def _read_more(self) -> None:
        for _ in range(_READ_AHEAD):
            if not (window := next(self._unread, None)):
                self._is_read = True
                return
            self._ready.append(window)


class Sessions:
    """Up to two ONNX Runtime sessions of one graph, each of which is opened on first use.

    Many windows are scored in parallel by a single-threaded session, one window on each core, which
    gives the best throughput. One or two windows go to a multi-threaded session, for low latency,
    unless they come after a pause.
    """

    def __init__(self, model: bytes) -> None:
        self._model, self._threads = model, scoring_threads()
        self._open: dict[int, Any] = {}
        self._opening, self._is_busy = Lock(), Lock()
        self._last_used = -math.inf
        _ALL.add(self)

    def run(
        self, windows: Iterable[list[int]], *, whole_network: bool = False
    ) -> list[list[np.ndarray]]:
        """Returns the graph's outputs for each window. `whole_network` is for one with exits."""
        flags = {WHOLE_NETWORK: np.array(True)} if whole_network else {}
        windows = iter(windows)
        first = list(islice(windows, max(self._threads, _MIN_WINDOWS_FOR_POOL)))
        # A call that overlaps another stays single-threaded, since the cores are already in use.
        is_alone = self._is_busy.acquire(blocking=False)
        try:
            if len(first) < _MIN_WINDOWS_FOR_POOL:
                uses_cores = is_alone and monotonic() - self._last_used < _PAUSE
                threads = min(self._threads, _MAX_THREADS_PER_WINDOW) if uses_cores else 1
                return [self._run(window, flags, threads) for window in first]
            return self._run_many(chain(first, windows), flags, min(len(first), self._threads))
        finally:
            self._last_used = monotonic()
            if is_alone:
                self._is_busy.release()

    def _run_many(
        self, windows: Iterable[list[int]], flags: _Flags, threads: int
    ) -> list[list[np.ndarray]]:
        """Scores windows in a new pool. In a shared one, short texts would wait for long ones."""
        waiting, stopped = _ReadAhead(windows), Event()
        done: dict[int, list[np.ndarray]] = {}

        def work() -> None:
            while not stopped.is_set() and (taken := waiting.take()):
                index, window = taken
                done[index] = self._run(window, flags)

        with ThreadPoolExecutor(threads) as pool:
            helpers = [pool.submit(work) for _ in range(threads - 1)]
            try:
                work()
            finally:
                stopped.set()
        for helper in helpers:
            helper.result()
        return [done[index] for index in range(len(done))]

    def _run(self, ids: list[int], flags: _Flags, threads: int = 1) -> list[np.ndarray]:
        if threads not in self._open:
            with self._opening:
                if threads not in self._open:
                    self._open[threads] = open_session(self._model, threads)
        return self._open[threads].run(None, {INPUT: np.array([ids], np.int64)} | flags)

    def reset_after_fork(self) -> None:
        """Abandons the multi-threaded session in a child process, which has none of its threads."""
        # Even the session's destructor would wait for those threads for ever. An extra reference
        # leaks the session, so that the destructor never runs.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._open))
        self._open = {threads: each for threads, each in self._open.items() if threads == 1}
        self._opening, self._is_busy = Lock(), Lock()


_ALL: WeakSet[Sessions] = WeakSet()


def _after_fork() -> None:
    for sessions in _ALL:
        sessions.reset_after_fork()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
