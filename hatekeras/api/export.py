"""Exports runs for the public functions, starting TensorFlow only when an export is written."""

import logging
from pathlib import Path

from hatekeras.errors import ExportRefusedError, HatekerasError
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.files.atomic import put_in_place, staging_folder
from hatekeras.reports.card import model_card
from hatekeras.runs.exports import base_folder, onnx_folder, versions
from hatekeras.runs.packed import packed_manifest, write_packed
from hatekeras.runs.rollout import exports_of, leaks, standing_calibration, standing_manifest
from hatekeras.runs.run import Run
from hatekeras.runtime import start_keras
from hatekeras.scoring.resolver import require_onnx

logger = logging.getLogger(__name__)


def export(
    run: Run, workdir: Path, calibration: Calibration | None = None, *, force: bool = False
) -> Path:
    start_keras()
    from hatekeras.export.saving import export_run

    return export_run(run, workdir, calibration, force=force)


def export_if_fit(run: Run, workdir: Path, calibration: Calibration | None = None) -> Path | None:
    """Exports a run. If a safety check refuses the export, logs why and returns None."""
    try:
        return export(run, workdir, calibration)
    except ExportRefusedError as error:
        logger.warning("%s", error)
        return None


def export_new_run(run: Run, workdir: Path) -> Path | None:
    """Exports a run that was just stored, unless an earlier process already exported it."""
    if existing := exports_of(run, versions(base_folder(workdir, run.manifest.name))):
        return existing[-1].folder
    try:
        return export_if_fit(run, workdir)
    except HatekerasError as error:
        raise HatekerasError(
            f"{error} The run itself is saved: finish with 'hatekeras export {run.folder}'."
        ) from error


def pack(run: Run, workdir: Path, *, force: bool = False) -> Path:
    if run.manifest.ensemble:
        raise HatekerasError(
            f"{run.folder} is an ensemble, which cannot be packed. Pack a student of it, from "
            f"'hatekeras distill {run.folder}'."
        )
    manifest = packed_manifest(run, standing_calibration(run))
    _require_private(run, "packed", force)
    weights = run.read_weights()
    if run.recipe.training.lora_rank and not manifest.base:
        start_keras()
        from hatekeras.models.assembly import restore_model

        weights = {name: w.numpy() for name, w in restore_model(run).named_weights.items()}
    return write_packed(run, manifest, weights, model_card(manifest), workdir)


def export_onnx(run: Run, workdir: Path, *, force: bool = False) -> Path:
    from hatekeras.scoring.onnx.building import write_onnx

    require_onnx(run.manifest)
    _require_private(run, "exported", force)
    with staging_folder((folder := onnx_folder(workdir, run.manifest.name)).parent) as staged:
        write_onnx(run, standing_manifest(run), staged)
        put_in_place(staged, folder)
    return folder


def _require_private(run: Run, done: str, force: bool) -> None:
    if (reasons := list(leaks(run))) and not force:
        raise ExportRefusedError(
            f"{run.folder} was not {done}. {' '.join(reasons)} Or pass --force."
        )
