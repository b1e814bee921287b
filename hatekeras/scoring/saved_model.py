"""Runs an export with TensorFlow."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the tokenizer's ops)
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from hatekeras.runs.manifests import damaged
from hatekeras.runtime import start_tensorflow
from hatekeras.scoring.allowed_ops import check_ops

LOADING_ERRORS = (
    OSError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
    DecodeError,
    tf.errors.OpError,
)


class TensorFlowEngine:
    def __init__(self, folder: Path) -> None:
        try:
            check_ops(folder)
            # The signature does not keep its variables alive; this object does.
            self._saved_model = tf.saved_model.load(str(folder))
            self._signature = self._saved_model.signatures["serving_default"]
        except LOADING_ERRORS as error:
            raise damaged(folder, error) from error

    def score(self, texts: Sequence[bytes]) -> dict[str, NDArray[Any]]:
        # This raises in a process that was forked after TensorFlow had run.
        start_tensorflow()
        outputs = self._signature(text=tf.constant(texts, tf.string))
        return {
            name: np.array([each.decode() for each in values.numpy()], object)
            if values.dtype == tf.string
            else values.numpy()
            for name, values in outputs.items()
        }
