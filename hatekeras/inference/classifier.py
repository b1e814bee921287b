"""Scores texts with an exported SavedModel."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the tokenizer's ops)
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from hatekeras.evaluation import explanation
from hatekeras.evaluation.reliability import temper
from hatekeras.evaluation.result import Result, result_from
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
        self.classes, self._manifest = export.manifest.task.classes, export.manifest
        try:
            # The signature does not keep its variables alive; this object does.
            self._saved_model = tf.saved_model.load(str(export.folder))
            self._signature = self._saved_model.signatures["serving_default"]
        except _LOADING_ERRORS as error:
            raise damaged(export.folder, error) from error

    def predict(self, texts: Iterable[str | bytes], *, explain: bool = False) -> list[Result]:
        """Returns one result for each text, in order.

        An item that is not text, or is over 100 kB, gets a result with `error`. With `explain`,
        each result has an `explanation`, which costs a scoring for each word.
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
        rows = self._rows(text for text, error in zip(texts, errors, strict=True) if not error)
        results = [
            Result(error=error) if error else result_from(next(rows), self.classes)
            for error in errors
        ]
        if not explain:
            return results
        pairs = zip(texts, results, strict=True)
        return [result if result.error else self._explained(text, result) for text, result in pairs]

    def _probabilities(self, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
        return probabilities_of(self._signature, texts)

    def _uncalibrated(self, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
        probabilities, calibration = self._probabilities(texts), self._manifest.calibration
        if calibration is None:
            return probabilities
        return temper(probabilities, 1 / calibration.temperature).astype(np.float32)

    def _rows(self, texts: Iterable[str | bytes]) -> Iterator[dict[str, Any]]:
        for outputs in score_batches(self._signature, texts):
            columns = (
                [each.decode() for each in values] if values.dtype == object else values.tolist()
                for values in outputs.values()
            )
            yield from (dict(zip(outputs, row, strict=True)) for row in zip(*columns, strict=True))

    def _explained(self, text: str | bytes, result: Result) -> Result:
        text = text.decode(errors="replace") if isinstance(text, bytes) else text
        hateful = self._manifest.task.hateful
        return replace(result, explanation=explanation.explain(text, self.predict, hateful))


def _refusal(text: object) -> str | None:
    if not isinstance(text, str | bytes):
        return f"Expected a string, got {type(text).__name__}."
    if (size := len(to_bytes(text))) > MAX_TEXT_BYTES:
        return f"The text has {size:,} bytes, over the limit of {MAX_TEXT_BYTES:,}. Split it up."
    return None
