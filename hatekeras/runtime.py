"""Starts TensorFlow and ONNX Runtime, each quietly and with the settings that it needs."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Literal

from hatekeras.errors import HatekerasError, first_line

StrategyName = Literal["auto", "single", "mirrored", "multi-worker"]
EngineName = Literal["tensorflow", "onnx"]

# This is true in a process that was forked after TensorFlow started. A fork does not copy
# TensorFlow's thread pools, so its ops would hang.
_has_lost_threads = False


def _note_fork() -> None:
    global _has_lost_threads
    context = sys.modules.get("tensorflow.python.eager.context")
    _has_lost_threads = getattr(context and context.context_safe(), "_initialized", False)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)


def start_tensorflow() -> None:
    """Imports TensorFlow. Call this first, as TensorFlow reads its environment only on import.

    A variable that the user has set is kept, so `TF_CPP_MIN_LOG_LEVEL=0` shows every message.

    Raises:
        HatekerasError: In a process where TensorFlow would hang.
    """
    if _has_lost_threads:
        raise HatekerasError(
            "This process was forked after TensorFlow had run, and TensorFlow would hang in it. "
            "Call hatekeras.load before the fork and predict only after it, or start workers with "
            "multiprocessing.get_context('spawn')."
        )
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # TensorFlow counts the machine's cores, and would be throttled under a container's quota.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(usable_cores()))
    # Otherwise the first process takes all of a GPU's memory.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "0":
        return
    with _stderr_discarded():
        import tensorflow as tf

        # GPU discovery also logs, so it runs while stderr is discarded.
        tf.config.list_physical_devices()
    tf.get_logger().setLevel("ERROR")


def start_keras() -> None:
    """Imports TensorFlow and Keras, whatever backend the user's keras.json names."""
    if "keras" not in sys.modules:
        os.environ["KERAS_BACKEND"] = "tensorflow"
    start_tensorflow()
    import keras

    if keras.backend.backend() != "tensorflow":
        raise HatekerasError(
            f"Keras is running on {keras.backend.backend()}, and training needs TensorFlow's text "
            "ops. Set KERAS_BACKEND=tensorflow before Keras is imported."
        )


def start_onnx_runtime() -> ModuleType:
    """Imports ONNX Runtime, which would otherwise report its use to Microsoft."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    # The variable comes too late if the caller has already imported ONNX Runtime.
    if os.environ["ORT_DISABLE_TELEMETRY"] == "1":
        onnxruntime.disable_telemetry_events()
    return onnxruntime


def usable_cores() -> int:
    """Counts the cores that the process may use, by its affinity and its container's CPU quota."""
    import joblib

    return joblib.cpu_count()


def scoring_threads() -> int:
    if not (given := os.environ.get("HATEKERAS_THREADS")):
        return usable_cores()
    if not (given.isdecimal() and int(given)):
        raise HatekerasError(f"HATEKERAS_THREADS is {given!r}. Set it to a number such as 2.")
    return int(given)


def early_exits_wanted() -> bool:
    if (given := os.environ.get("HATEKERAS_EARLY_EXITS") or "on") not in ("on", "off"):
        raise HatekerasError(f"HATEKERAS_EARLY_EXITS is {given!r}. Set it to on or off.")
    return given == "on"


@contextmanager
def os_errors() -> Iterator[None]:
    """Re-raises TensorFlow's file-writing errors as `OSError`."""
    import tensorflow as tf

    try:
        yield
    except tf.errors.OpError as error:
        is_denied = isinstance(error, tf.errors.PermissionDeniedError)
        raise OSError(errno.EACCES if is_denied else errno.EIO, first_line(error)) from error


@contextmanager
def _stderr_discarded() -> Iterator[None]:
    # TensorFlow's C++ code writes to descriptor 2 before it reads the log level.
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
