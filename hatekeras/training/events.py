"""Writes metrics to TensorBoard event files."""

from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf

from hatekeras.files.atomic import explain_write_errors
from hatekeras.runtime import os_errors


class EventLog:
    """Writes one TensorBoard event file, or nothing if `folder` is None.

    In multi-worker training, only the chief worker is given a folder.
    """

    def __init__(self, folder: Path | None, first_step: int) -> None:
        self._folder = folder or ""
        self._writer = tf.summary.create_noop_writer()
        if folder:
            with explain_write_errors(folder), os_errors():
                self._writer = tf.summary.create_file_writer(str(folder))
                # A START event makes TensorBoard discard the steps that an interrupted process
                # logged after its last checkpoint, which are about to be logged again.
                start = tf.compat.v1.Event(step=first_step + 1, session_log={"status": "START"})
                tf.raw_ops.ImportEvent(
                    writer=self._writer._resource, event=start.SerializeToString()
                )

    def write(self, step: int, metrics: Mapping[str, float]) -> None:
        # The summary is built by hand, because tf.summary.scalar needs TensorBoard installed.
        values = [{"tag": tag, "simple_value": value} for tag, value in metrics.items()]
        summary = tf.compat.v1.Summary(value=values).SerializeToString()
        with explain_write_errors(self._folder), os_errors(), self._writer.as_default():
            tf.summary.experimental.write_raw_pb(summary, step)
