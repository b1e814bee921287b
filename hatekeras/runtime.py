"""Starts TensorFlow with oneDNN on and without its start-up messages."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hatekeras.storage import os_error_in


def start_tensorflow() -> None:
    """Imports TensorFlow. Call it first: the settings are read once, at the import.

    A variable that the user has set is kept, so `TF_CPP_MIN_LOG_LEVEL=0` shows every message.
    """
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # Else the first process takes all of a GPU's memory.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "0":
        return
    with _stderr_discarded():
        import tensorflow as tf

        # The search for GPUs is the other source of messages.
        tf.config.list_physical_devices()
    tf.get_logger().setLevel("ERROR")


@contextmanager
def os_errors() -> Iterator[None]:
    """Turns TensorFlow's failure to write a file into the system's error."""
    import tensorflow as tf

    try:
        yield
    except tf.errors.OpError as error:
        raise os_error_in(error.message) from error


@contextmanager
def _stderr_discarded() -> Iterator[None]:
    # The C++ code writes to the descriptor before it reads any log level.
    sys.stderr.flush()
    original = os.dup(2)
    sink = os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(sink, 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
        os.close(sink)
