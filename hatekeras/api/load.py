"""`hatekeras.load`"""

import logging
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from hatekeras.api.arguments import Place
from hatekeras.api.locating import locate
from hatekeras.runs.exports import Export, find_model
from hatekeras.runs.rollout import standing_calibration
from hatekeras.runs.run import Run
from hatekeras.runtime import start_keras
from hatekeras.scoring.backends import Backend, LazyBackend
from hatekeras.scoring.classifier import Classifier

logger = logging.getLogger(__name__)


def load(model: Place) -> Classifier:
    """Opens a trained model for scoring.

    TensorFlow starts at the first `predict`, so a process may load a model and then fork. The
    exception is the first use of a ready, packed or `hf://` model, which is exported to the cache.

    Args:
        model: A ready model such as `moderator`, a run, an export (which means its newest
            version), one version, a packed run, or `hf://owner/name`.

    Returns:
        A classifier, whose `predict` takes a list of texts.

    Example:
        >>> hatekeras.load("moderator").predict(["have a nice day"])[0].hate_score
    """
    return open_model(find_model(locate(model)))


def open_model(found: Export | Run) -> Classifier:
    found.check_files()
    manifest = found.manifest
    if isinstance(found, Run):
        manifest = found.manifest.for_export(standing_calibration(found))
    # The working directory may change before the model is lazily loaded.
    found = replace(found, folder=found.folder.absolute())
    return Classifier(manifest, LazyBackend(partial(_saved_model, found)))


def _saved_model(found: Export | Run) -> Backend:
    from hatekeras.scoring.saved_model import SavedModelBackend

    if isinstance(found, Export):
        return SavedModelBackend(found.folder)
    logger.warning("%s has no export, so a temporary one is made.", found.folder)
    start_keras()
    from hatekeras.export.saving import write_export

    manifest = found.manifest.for_export(standing_calibration(found))
    with tempfile.TemporaryDirectory() as workdir:
        return SavedModelBackend(write_export(found, manifest, Path(workdir)).folder)
