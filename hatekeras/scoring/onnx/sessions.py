"""Runs a graph on many windows, or on one, with all the cores."""

import ctypes
import os
import sys
from collections import deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from threading import Event, Lock
from typing import Any
from weakref import WeakSet

import numpy as np

from hatekeras.runtime import scoring_threads, start_onnx_runtime

INPUT = "token_ids"
# More than four threads do not speed up a single window.
_MOST_THREADS_A_WINDOW = 4
_READ_AHEAD = 32
# Starting threads costs more than it saves for the two readings of one short text.
_LEAST_FOR_A_POOL = 3


def open_session(model: bytes, threads: int) -> Any:
    onnxruntime = start_onnx_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    # With a memory pattern, ONNX Runtime would keep a plan for each length of window.
    options.enable_mem_pattern = False
    # Its threads would otherwise spin after each call, which costs more than a short text does.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class _ReadAhead:
    """Hands out numbered windows to threads, of which one at a time reads more.

    The network pushes all else out of the processor's cache, so texts are read over twice as fast
    in a row as between two windows.
    """

    def __init__(self, windows: Iterable[list[int]]) -> None:
        self._unread, self._reading = enumerate(windows), Lock()
        self._ready: deque[tuple[int, list[int]]] = deque()
        self._is_read = False

    def take(self) -> tuple[int, list[int]] | None:
        while True:
            is_read = self._is_read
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
    """Gives each core windows of its own, which is faster than sharing each window out.

    Only one or two windows are shared out, by a second session. Each is opened when first needed.
    """

    def __init__(self, model: bytes) -> None:
        self._model, self._threads = model, scoring_threads()
        self._open: dict[int, Any] = {}
        self._opening, self._is_busy = Lock(), Lock()
        _ALL.add(self)

    def run(self, windows: Iterable[list[int]]) -> list[list[np.ndarray]]:
        """Returns the graph's outputs for each window."""
        windows = iter(windows)
        first = list(islice(windows, max(self._threads, _LEAST_FOR_A_POOL)))
        is_alone = self._is_busy.acquire(blocking=False)
        try:
            if len(first) < _LEAST_FOR_A_POOL:
                threads = min(self._threads, _MOST_THREADS_A_WINDOW) if is_alone else 1
                return [self._run(window, threads) for window in first]
            return self._run_many(chain(first, windows), min(len(first), self._threads))
        finally:
            if is_alone:
                self._is_busy.release()

    def _run_many(self, windows: Iterable[list[int]], threads: int) -> list[list[np.ndarray]]:
        """Each call has its own threads, so that a long text never queues ahead of a short one."""
        waiting, stopped = _ReadAhead(windows), Event()
        done: dict[int, list[np.ndarray]] = {}

        def work() -> None:
            while not stopped.is_set() and (taken := waiting.take()):
                done[taken[0]] = self._run(taken[1])

        with ThreadPoolExecutor(threads) as pool:
            helpers = [pool.submit(work) for _ in range(threads - 1)]
            try:
                work()
            finally:
                stopped.set()
        for helper in helpers:
            helper.result()
        return [done[index] for index in range(len(done))]

    def _run(self, ids: list[int], threads: int = 1) -> list[np.ndarray]:
        if threads not in self._open:
            with self._opening:
                if threads not in self._open:
                    self._open[threads] = open_session(self._model, threads)
        return self._open[threads].run(None, {INPUT: np.array([ids], np.int64)})

    def reset_after_fork(self) -> None:
        """A fork copies no threads. A session would wait for its own for ever, even to close."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._open))
        self._open = {threads: each for threads, each in self._open.items() if threads == 1}
        self._opening, self._is_busy = Lock(), Lock()


_ALL: WeakSet[Sessions] = WeakSet()


def _after_fork() -> None:
    for sessions in _ALL:
        sessions.reset_after_fork()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
