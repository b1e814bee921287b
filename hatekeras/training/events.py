"""Writes metrics to TensorBoard event files."""

from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf

from hatekeras.files.atomic import explain_write_errors
from hatekeras.runtime import os_errors


class EventLog:
    """One event file. With no folder, as on a worker that is not the chief, it writes nothing."""

    def __init__(self, folder: Path | None, first_step: int) -> None:
        self._folder, self._writer = folder or "", tf.summary.create_noop_writer()
        if folder:
            with explain_write_errors(folder), os_errors():
                self._writer = tf.summary.create_file_writer(str(folder))
                # Tells TensorBoard to drop what a killed process wrote after its last checkpoint.
                start = tf.compat.v1.Event(step=first_step + 1, session_log={"status": "START"})
                tf.raw_ops.ImportEvent(
                    writer=self._writer._resource, event=start.SerializeToString()
                )

    def write(self, step: int, metrics: Mapping[str, float]) -> None:
        # Not tf.summary.scalar, which needs TensorBoard to be installed.
        values = [{"tag": tag, "simple_value": value} for tag, value in metrics.items()]
        summary = tf.compat.v1.Summary(value=values).SerializeToString()
        with explain_write_errors(self._folder), os_errors(), self._writer.as_default():
            tf.summary.experimental.write_raw_pb(summary, step)
