"""`hatekeras.load`"""

import logging
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from hatekeras.api.arguments import Place
from hatekeras.api.locating import locate
from hatekeras.errors import HatekerasError, needing_full_install
from hatekeras.runs.engines import run_for_onnx
from hatekeras.runs.exports import Export, find_model
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.rollout import standing_calibration
from hatekeras.runs.run import Run
from hatekeras.runtime import EngineName, start_keras, start_tensorflow
from hatekeras.scoring.backends import Backend, LazyBackend
from hatekeras.scoring.classifier import Classifier

logger = logging.getLogger(__name__)


def load(model: Place, engine: EngineName | None = None) -> Classifier:
    """Opens a trained model for scoring.

    The engine starts at the first `predict`, so a process may load a model and then fork. The
    first use of a ready, packed or `hf://` model also prepares it in the cache.

    Args:
        model: A ready model such as `moderator`, a run, an export (which means its newest
            version), one version, a packed run, or `hf://owner/name`.
        engine: `onnx` or `tensorflow`. By default it is `onnx` for a ready model, a packed run or
            an ONNX export, and `tensorflow` for the rest.

    Returns:
        A classifier, whose `predict` takes a list of texts.

    Examples:
        >>> hatekeras.load("moderator").predict(["have a nice day"])[0].hate_score
    """
    with needing_full_install():
        return open_model(find_model(locate(model, engine)), engine)


def open_model(found: Export | Run, engine: EngineName | None = None) -> Classifier:
    found.check_files()
    manifest = found.manifest
    if isinstance(found, Run):
        manifest = found.manifest.for_export(standing_calibration(found))
    # The working directory may change before the model is lazily loaded.
    found = replace(found, folder=found.folder.absolute())
    if isinstance(found, Export) and found.is_onnx:
        if engine == "tensorflow":
            raise HatekerasError(
                f"{found.folder} is an ONNX export, which TensorFlow cannot run. Name its run or "
                "its SavedModel, or leave --engine out."
            )
        return Classifier(manifest, LazyBackend(partial(_onnx, found)))
    if engine == "onnx":
        return Classifier(manifest, LazyBackend(partial(_built, run_for_onnx(found), manifest)))
    return Classifier(manifest, LazyBackend(partial(_saved_model, found)))


def _onnx(export: Export) -> Backend:
    from hatekeras.scoring.onnx.backend import OnnxBackend

    # It may have been replaced since it was opened.
    export.check_files()
    return OnnxBackend(export)


def _built(run: Run, manifest: Manifest) -> Backend:
    from hatekeras.scoring.onnx.building import write_onnx

    with tempfile.TemporaryDirectory() as workdir:
        return _onnx(write_onnx(run, manifest, Path(workdir)))


def _saved_model(found: Export | Run) -> Backend:
    start_tensorflow()
    from hatekeras.scoring.saved_model import SavedModelBackend

    if isinstance(found, Export):
        return SavedModelBackend(found.folder)
    logger.warning("%s has no export, so a temporary one is made.", found.folder)
    start_keras()
    from hatekeras.export.saving import write_export

    manifest = found.manifest.for_export(standing_calibration(found))
    with tempfile.TemporaryDirectory() as workdir:
        return SavedModelBackend(write_export(found, manifest, Path(workdir)).folder)
