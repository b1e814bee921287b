"""Opens a model that was found on the disk. TensorFlow starts only when it is first needed."""

import logging
import os
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from hatekeras.inference.classifier import Backend, Classifier
from hatekeras.runs.exports import Export
from hatekeras.runs.rollout import standing_calibration
from hatekeras.runs.run import Run
from hatekeras.runtime import start_tensorflow

logger = logging.getLogger(__name__)

_LOADING = threading.Lock()
# A fork waits for a model that is being loaded, so that the child never inherits a held lock.
os.register_at_fork(
    before=_LOADING.acquire, after_in_parent=_LOADING.release, after_in_child=_LOADING.release
)


class LazyBackend:
    """Loads the model in the process that first scores with it, so it can be forked or pickled."""

    def __init__(self, found: Export | Run) -> None:
        self._found = found
        self._loaded: Backend | None = None

    def __reduce__(self) -> tuple[type, tuple[Export | Run]]:
        return type(self), (self._found,)

    def score(self, texts: Sequence[bytes]) -> dict[str, NDArray[Any]]:
        if self._loaded is None:
            with _LOADING:
                self._loaded = self._loaded or _load(self._found)
        # This refuses a process that was forked after the model had been loaded.
        start_tensorflow()
        return self._loaded.score(texts)


def open_model(found: Export | Run) -> Classifier:
    """Checks the model's files, and returns a classifier that has not started TensorFlow yet."""
    found.check_files()
    manifest = found.manifest
    if isinstance(found, Run):
        manifest = found.manifest.for_export(standing_calibration(found))
    # The process may change its folder before it scores.
    return Classifier(manifest, LazyBackend(replace(found, folder=found.folder.absolute())))


def _load(found: Export | Run) -> Backend:
    start_tensorflow()
    from hatekeras.inference.saved_model import SavedModelBackend

    if isinstance(found, Export):
        return SavedModelBackend(found.folder)

    from hatekeras.inference.export import export_run

    logger.warning(
        "%s has no export, so a temporary one is made. 'hatekeras export' would keep one.",
        found.folder,
    )
    with tempfile.TemporaryDirectory() as workdir:
        export = export_run(found, Path(workdir), standing_calibration(found), force=True)
        return SavedModelBackend(export.folder)
