"""Scores texts with any backend. It imports no TensorFlow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hatekeras.evaluation import explanation
from hatekeras.evaluation.reliability import temper
from hatekeras.evaluation.result import Result, result_from
from hatekeras.limits import MAX_TEXT_BYTES, batches, to_bytes
from hatekeras.runs.manifests import Manifest


class Backend(Protocol):
    """What runs a model."""

    def score(self, texts: Sequence[bytes]) -> dict[str, NDArray[Any]]:
        """Returns the outputs of the SavedModel's signature for one batch."""


class Classifier:
    """A trained model. Get one from `hatekeras.load`. It can be pickled.

    Attributes:
        classes: The class names, in the order of the SavedModel's `probabilities`.
    """

    def __init__(self, manifest: Manifest, backend: Backend) -> None:
        self.classes, self._manifest, self._backend = manifest.task.classes, manifest, backend

    def predict(self, texts: Iterable[str | bytes], *, explain: bool = False) -> list[Result]:
        """Returns one result for each text, in order.

        An item that is not text, or is over 100 kB, gets a result with `error`. With `explain`,
        each result has an `explanation`, which costs a scoring for each word.
        """
        if hasattr(texts, "numpy"):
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
        return self._outputs(texts)["probabilities"]

    def _batches(self, texts: Iterable[str | bytes]) -> Iterator[dict[str, NDArray[Any]]]:
        return map(self._backend.score, batches(map(to_bytes, texts), len))

    def _outputs(self, texts: Iterable[str | bytes]) -> dict[str, NDArray[Any]]:
        scored = list(self._batches(texts))
        return {name: np.concatenate([batch[name] for batch in scored]) for name in scored[0]}

    def _uncalibrated(self, texts: Iterable[str | bytes]) -> NDArray[np.float32]:
        return self._untempered(self._probabilities(texts))

    def _untempered(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        calibration = self._manifest.calibration
        if calibration is None:
            return probabilities
        return temper(probabilities, 1 / calibration.temperature).astype(np.float32)

    def _rows(self, texts: Iterable[str | bytes]) -> Iterator[dict[str, Any]]:
        for outputs in self._batches(texts):
            columns = (values.tolist() for values in outputs.values())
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
