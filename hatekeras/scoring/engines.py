"""The `Engine` interface, which runs a model on a batch with TensorFlow or ONNX Runtime."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hatekeras.errors import HatekerasError, needing_full_install
from hatekeras.policy.judge import Judge
from hatekeras.runs.manifests import Manifest
from hatekeras.runtime import early_exits_wanted

Outputs = dict[str, NDArray[Any]]

# A model with early exits is run without them through the SavedModel's signature of this name, or
# the ONNX graph's input of this name.
WHOLE_NETWORK = "whole_network"

_LOADING = threading.Lock()
# A fork waits until no model is being loaded. A child that inherited the lock while another thread
# had it could never acquire it, since that thread does not exist in the child.
if sys.platform != "win32":
    os.register_at_fork(
        before=_LOADING.acquire, after_in_parent=_LOADING.release, after_in_child=_LOADING.release
    )

# These texts are used to check and to warm up an export. Together they exercise every branch of
# its graph, including the one for a text that is too long for a single window of tokens.
PROBE_TEXTS = (
    "Good morning, everyone.",
    "",
    "RT @name: sooooo late &amp; cold :( #mondaymorning https://example.com Café 🙂 l 4 t e",
    "This sentence is repeated until it fills more than one window. " * 15,
)
WARMUP_BATCHES = (PROBE_TEXTS[:1], PROBE_TEXTS)


class Engine(Protocol):
    def score(self, texts: Sequence[bytes], *, whole_network: bool = False) -> Outputs:
        """Returns the outputs of the SavedModel's signature for one batch.

        Args:
            whole_network: Whether to close the early exits. Set it only if the model has some.
        """


class LazyEngine:
    """Defers `load` until the first `score`, so that the engine can be forked or pickled."""

    def __init__(self, load: Callable[[], Engine]) -> None:
        self._load = load
        self._loaded: Engine | None = None

    def __reduce__(self) -> tuple[type, tuple[Callable[[], Engine]]]:
        return type(self), (self._load,)

    def score(self, texts: Sequence[bytes], *, whole_network: bool = False) -> Outputs:
        if self._loaded is None:
            with _LOADING, needing_full_install():
                self._loaded = self._loaded or self._load()
        return self._loaded.score(texts, whole_network=whole_network)


def needs_whole_network(manifest: Manifest, judge: Judge) -> bool:
    """Whether a model has early exits that must be closed, for the policy or by the user's wish."""
    if not manifest.exit_floors:
        return False
    return not (early_exits_wanted() and all(map(manifest.allows_exits, judge.every_rules)))


def concatenate_outputs(batches: Sequence[Outputs]) -> Outputs:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def all_probabilities(outputs: Outputs) -> NDArray[np.float32]:
    """Returns the probabilities as one array of shape `(texts, classes + attributes)`."""
    return np.hstack([outputs[name] for name in ("probabilities", "attributes") if name in outputs])


def require_agreement(difference: float, tolerance: float, run: Path) -> None:
    """Rejects an export whose scores differ from its run's by more than `tolerance`."""
    # The test is negated so that a difference of NaN fails it too.
    if not difference <= tolerance:
        raise HatekerasError(
            f"The export's scores differ from the run's by {difference:.2g}, so it was discarded. "
            f"The weights in {run} may be damaged: restore them, or train again."
        )
