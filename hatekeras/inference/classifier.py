"""Scores texts with an exported SavedModel."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the tokenizer's ops)
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from hatekeras.evaluation.result import Result
from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.models.batching import probabilities_of, score_batches, to_bytes
from hatekeras.runs.exports import Export
from hatekeras.runs.manifests import damaged

_LOADING_ERRORS = (OSError, LookupError, RuntimeError, ValueError, DecodeError, tf.errors.OpError)


class Classifier:
    """A loaded export. Get one from `hatekeras.load`.

    Attributes:
        classes: The class names, in the order of the SavedModel's `probabilities`.
    """

    def __init__(self, export: Export) -> None:
        self.classes = export.manifest.task.classes
        try:
            # The signature does not keep its variables alive; this object does.
            self._saved_model = tf.saved_model.load(str(export.folder))
            self._signature = self._saved_model.signatures["serving_default"]
        except _LOADING_ERRORS as error:
            raise damaged(export.folder, error) from error

    def predict(self, texts: Iterable[str | bytes]) -> list[Result]:
        """Returns one result for each text, in order.

        An item that is not text, or is over 100 kB, gets a result with `error`.
        """
        if isinstance(texts, tf.Tensor):
            texts = texts.numpy()
        # Iterating over these would score their letters, keys or column names.
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
            raise TypeError(
                f"predict takes a list of texts, got {type(texts).__name__}. "
                "Call predict([text]) or predict(table['text'])."
            )
        texts = list(texts)
        errors = [_refusal(text) for text in texts]
        scored = self._score(text for text, error in zip(texts, errors, strict=True) if not error)
        return [Result(error=error) if error else next(scored) for error in errors]

    def _probabilities(self, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
        return probabilities_of(self._signature, texts)

    def _score(self, texts: Iterable[str | bytes]) -> Iterator[Result]:
        for outputs in score_batches(self._signature, texts):
            columns = (outputs[name].tolist() for name in ("label", "probabilities", "hate_score"))
            for label, probabilities, hate_score in zip(*columns, strict=True):
                scores = dict(zip(self.classes, probabilities, strict=True))
                yield Result(label.decode(), hate_score, scores)


def _refusal(text: object) -> str | None:
    if not isinstance(text, str | bytes):
        return f"Expected a string, got {type(text).__name__}."
    if (size := len(to_bytes(text))) > MAX_TEXT_BYTES:
        return f"The text has {size:,} bytes, over the limit of {MAX_TEXT_BYTES:,}. Split it up."
    return None
