"""The TensorFlow engine, which runs an exported SavedModel."""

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
from hatekeras.scoring.engines import WHOLE_NETWORK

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
            # The loaded object is kept, because its variables would be garbage-collected if only
            # the signature referred to them.
            self._saved_model = tf.saved_model.load(str(folder))
            self._signature = self._saved_model.signatures["serving_default"]
        except LOADING_ERRORS as error:
            raise damaged(folder, error) from error

    def score(
        self, texts: Sequence[bytes], *, whole_network: bool = False
    ) -> dict[str, NDArray[Any]]:
        # TensorFlow would hang in a process that was forked after it had run, so this call raises.
        start_tensorflow()
        signature = (
            self._saved_model.signatures[WHOLE_NETWORK] if whole_network else self._signature
        )
        outputs = signature(text=tf.constant(texts, tf.string))
        return {
            name: np.array([each.decode() for each in values.numpy()], object)
            if values.dtype == tf.string
            else values.numpy()
            for name, values in outputs.items()
        }
