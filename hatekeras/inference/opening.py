"""Loads a model that was found on the disk. TensorFlow starts only now, after any mistake."""

import logging
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from hatekeras.runs.exports import Export
from hatekeras.runs.run import Run
from hatekeras.runtime import start_tensorflow

if TYPE_CHECKING:
    from hatekeras.inference.classifier import Classifier

logger = logging.getLogger(__name__)


def open_model(found: Export | Run) -> "Classifier":
    start_tensorflow()
    from hatekeras.inference.classifier import Classifier

    if isinstance(found, Export):
        return Classifier(found)

    from hatekeras.inference.export import export_run

    logger.warning(
        "%s has no export, so a temporary one is made. 'hatekeras export' would keep one.",
        found.folder,
    )
    with tempfile.TemporaryDirectory() as workdir:
        return Classifier(export_run(found, Path(workdir)))
