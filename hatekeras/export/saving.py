"""Writes a run's model as the next version of its SavedModel."""

import logging
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf

from hatekeras.ensembles.model import restore_scorer
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.export.tf_serving import write_warmup
from hatekeras.files.atomic import staging_folder
from hatekeras.models.scorer import Scorer, probabilities_of
from hatekeras.models.text_model import TextModel
from hatekeras.runs.exports import INNER_ONNX, MANIFEST_PATH, base_folder, publish
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.rollout import require_fit_to_serve, standing_calibration
from hatekeras.runs.run import Run
from hatekeras.runtime import os_errors
from hatekeras.scoring.engines import PROBE_TEXTS, all_probabilities, require_agreement
from hatekeras.scoring.onnx.building import write_onnx
from hatekeras.scoring.saved_model import TensorFlowEngine

logger = logging.getLogger(__name__)

# The reloaded export's probabilities may differ from the model's by at most this much.
_TOLERANCE = 1e-4


def export_run(
    run: Run, workdir: Path, calibration: Calibration | None = None, *, force: bool = False
) -> Path:
    """Exports to `workdir/saved_models/NAME/<version>`, which appears only once verified.

    The model is rebuilt from the run's files, so an export also checks that they are intact.
    With no `calibration`, the run's own is used, if it has one.

    Raises:
        ExportRefusedError: If the run should not replace the version that is being served, unless
            `force` is set.
    """
    manifest = run.manifest.for_export(calibration or standing_calibration(run, workdir))
    check = partial(require_fit_to_serve, run, workdir, manifest.calibration, force=force)
    for reason in check():
        logger.warning("Exporting by force. %s", reason)
    with staging_folder(base_folder(workdir, manifest.name)) as staged:
        write_saved_model(run, manifest, staged)
        if manifest.engine == "onnx":
            (staged / INNER_ONNX).mkdir()
            write_onnx(run, manifest, staged / INNER_ONNX)
        # The check runs again, as another process may have published in the meantime.
        check()
        return publish(staged)


def write_saved_model(run: Run, manifest: Manifest, folder: Path) -> None:
    """Writes a run's SavedModel to `folder`, and checks that it scores as the model does."""
    model = restore_scorer(run)
    if manifest.exit_floors:
        assert isinstance(model, TextModel)
        model.exits = run.read_exits()
    model.threshold, model.scripts = manifest.threshold, manifest.scripts
    model.languages, model.calibration = manifest.languages, manifest.calibration
    with os_errors():
        _save(model, folder)
        # Take checksums before adding the warm-up requests, which an operator may replace.
        manifest = manifest.with_checksums(folder)
        (folder / MANIFEST_PATH).parent.mkdir()
        write_warmup(folder, manifest.name)
    manifest.write(folder / MANIFEST_PATH)
    # The comparison runs on the CPU, since a GPU's TF32 rounding exceeds the tolerance.
    with tf.device("/CPU:0"):
        expected = probabilities_of(model.score, PROBE_TEXTS)
        exported = TensorFlowEngine(folder).score([text.encode() for text in PROBE_TEXTS])
    require_agreement(np.abs(all_probabilities(exported) - expected).max(), _TOLERANCE, run.folder)


def _save(model: Scorer, folder: Path) -> None:
    module = tf.Module()
    module.state, module.detector = model.state(), model.detector
    tf.saved_model.save(module, str(folder), signatures=model.signatures())
