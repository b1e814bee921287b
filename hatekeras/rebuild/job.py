"""Rebuilds a ready model: trains its stages, sets its thresholds, measures it and packs it."""

import logging
import shutil
from pathlib import Path

from hatekeras.api.load import load
from hatekeras.data.duplicates import digest
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.policy import Calibration
from hatekeras.files.atomic import put_in_place, staging_folder
from hatekeras.rebuild.card import ready_card
from hatekeras.rebuild.decisions import calibration_of
from hatekeras.rebuild.held_out import HeldOut
from hatekeras.rebuild.measuring import Figures, measure
from hatekeras.rebuild.schema import Blueprint
from hatekeras.rebuild.stages import train_stages
from hatekeras.rebuild.teachers import Teacher
from hatekeras.recipes.loading import changed
from hatekeras.runs.packed import PACKED_MANIFEST, PackedManifest

logger = logging.getLogger(__name__)


def rebuild(blueprint: Blueprint, workdir: Path, stages: int | None = None) -> Figures:
    """Writes `workdir/packed/NAME`. With `stages`, stops after so many, and leaves test alone."""
    if stages and stages > len(blueprint.stages):
        raise HatekerasError(
            f"{blueprint.name} has {len(blueprint.stages)} stage(s). Lower --stages."
        )
    if not (stages or blueprint.stages[-1].attribute_teacher):
        raise HatekerasError(
            f"The last stage of {blueprint.name} teaches no attributes, which a ready model needs. "
            f"Pass --stages {len(blueprint.stages)} to train and measure it as it is."
        )
    last = train_stages(blueprint, workdir, stages or len(blueprint.stages))
    classifier, peer = load(last), Teacher(blueprint.peer, workdir)
    validation = HeldOut(classifier, "validation")
    if stages:
        return measure(validation, peer)
    manifest = _manifest(blueprint, last, calibration_of(validation, blueprint.goal))
    # A temperature changes neither the order of scores nor their side of 0.5.
    figures = measure(HeldOut(classifier, "test"), peer)
    with staging_folder(last.parent) as staged:
        shutil.copytree(last, staged, dirs_exist_ok=True)
        manifest.write(staged / PACKED_MANIFEST)
        (staged / "README.md").write_text(ready_card(blueprint, manifest, figures), "utf-8")
        put_in_place(staged, folder := last.with_name(blueprint.name))
    logger.info("The model is in %s", folder)
    return figures


def _manifest(blueprint: Blueprint, last: Path, calibration: Calibration) -> PackedManifest:
    manifest = PackedManifest.read(last / PACKED_MANIFEST)
    assert manifest.recipe is not None
    changes: dict[str, object] = {
        "name": blueprint.name,
        "run_id": digest(f"{manifest.run_id} {blueprint.name}")[:32],
        "origin": "distilled",
        "started_from": None,
        "recipe": changed(manifest.recipe, blueprint.adapting),
        "calibration": calibration,
        "metrics": {},
    }
    return manifest.model_copy(update=changes)
