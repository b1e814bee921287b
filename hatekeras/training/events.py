"""Writes figures as TensorBoard's event files."""

import time
from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf

from hatekeras.runtime import os_errors
from hatekeras.storage import explain_write_errors

_Event, _Summary = tf.compat.v1.Event, tf.compat.v1.Summary


class EventLog:
    """One event file. With no folder, as on a worker that is not the chief, it writes nothing."""

    def __init__(self, folder: Path | None, first_step: int) -> None:
        self._folder, self._first_step = folder, first_step
        self._writer: tf.io.TFRecordWriter | None = None

    def write(self, step: int, figures: Mapping[str, float]) -> None:
        if self._folder is None:
            return
        values = [_Summary.Value(tag=tag, simple_value=value) for tag, value in figures.items()]
        events = [_Event(step=step, summary=_Summary(value=values))]
        with explain_write_errors(self._folder), os_errors():
            if self._writer is None:
                self._folder.mkdir(parents=True, exist_ok=True)
                path = self._folder / f"events.out.tfevents.{time.time_ns()}"
                self._writer = tf.io.TFRecordWriter(str(path))
                # Tells TensorBoard to drop what a killed process wrote after its last checkpoint.
                start = _Event(step=self._first_step + 1, session_log={"status": "START"})
                events = [_Event(file_version="brain.Event:2"), start, *events]
            for event in events:
                event.wall_time = time.time()
                self._writer.write(event.SerializeToString())
            self._writer.flush()
