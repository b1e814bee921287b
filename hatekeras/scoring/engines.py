"""The interface between scoring and whatever runs a model."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hatekeras.errors import HatekerasError, needing_full_install

Outputs = dict[str, NDArray[Any]]

_LOADING = threading.Lock()
# A fork waits for a model that is being loaded, so that the child never inherits a held lock.
if sys.platform != "win32":
    os.register_at_fork(
        before=_LOADING.acquire, after_in_parent=_LOADING.release, after_in_child=_LOADING.release
    )

# Together these texts exercise every branch of the graph, including multiple windows.
PROBE_TEXTS = (
    "Good morning, everyone.",
    "",
    "RT @name: sooooo late &amp; cold :( #mondaymorning https://example.com Café 🙂 l 4 t e",
    "This sentence is repeated until it fills more than one window. " * 15,
)
WARMUP_BATCHES = (PROBE_TEXTS[:1], PROBE_TEXTS)


class Engine(Protocol):
    def score(self, texts: Sequence[bytes]) -> Outputs:
        """Returns the outputs of the SavedModel's signature for one batch."""


class LazyEngine:
    """Defers `load` until the first `score`, so that the engine can be forked or pickled."""

    def __init__(self, load: Callable[[], Engine]) -> None:
        self._load = load
        self._loaded: Engine | None = None

    def __reduce__(self) -> tuple[type, tuple[Callable[[], Engine]]]:
        return type(self), (self._load,)

    def score(self, texts: Sequence[bytes]) -> Outputs:
        if self._loaded is None:
            with _LOADING, needing_full_install():
                self._loaded = self._loaded or self._load()
        return self._loaded.score(texts)


def concatenate_outputs(batches: Sequence[Outputs]) -> Outputs:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def all_probabilities(outputs: Outputs) -> NDArray[np.float32]:
    """Returns the probabilities of the classes, and beside them those of any attributes."""
    return np.hstack([outputs[name] for name in ("probabilities", "attributes") if name in outputs])


def require_agreement(difference: float, tolerance: float, run: Path) -> None:
    """Stops an export whose scores are not those of its run's weights."""
    if not difference <= tolerance:  # also true of NaN
        raise HatekerasError(
            f"The export's scores differ from the run's by {difference:.2g}, so it was discarded. "
            f"The weights in {run} may be damaged: restore them, or train again."
        )
