"""The interface between scoring and whatever runs a model."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hatekeras.runtime import start_tensorflow

Outputs = dict[str, NDArray[Any]]

_LOADING = threading.Lock()
# A fork waits for a model that is being loaded, so that the child never inherits a held lock.
os.register_at_fork(
    before=_LOADING.acquire, after_in_parent=_LOADING.release, after_in_child=_LOADING.release
)


class Backend(Protocol):
    def score(self, texts: Sequence[bytes]) -> Outputs:
        """Returns the outputs of the SavedModel's signature for one batch."""


class LazyBackend:
    """Defers `load` until the first `score`, so that the backend can be forked or pickled."""

    def __init__(self, load: Callable[[], Backend]) -> None:
        self._load = load
        self._loaded: Backend | None = None

    def __reduce__(self) -> tuple[type, tuple[Callable[[], Backend]]]:
        return type(self), (self._load,)

    def score(self, texts: Sequence[bytes]) -> Outputs:
        # This raises in a process that was forked after TensorFlow had run.
        start_tensorflow()
        if self._loaded is None:
            with _LOADING:
                self._loaded = self._loaded or self._load()
        return self._loaded.score(texts)


def all_probabilities(outputs: Outputs) -> NDArray[np.float32]:
    """Returns the probabilities of the classes, and beside them those of any attributes."""
    return np.hstack([outputs[name] for name in ("probabilities", "attributes") if name in outputs])
