"""Rebuilds a ready model: trains its stages, sets its thresholds, measures it and packs it."""

import logging
import shutil
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from hatekeras.api.locating import open_run
from hatekeras.data.catalog import load_dataset
from hatekeras.data.dialect import DialectTagger
from hatekeras.data.duplicates import digest
from hatekeras.data.langid_ngrams import CODES
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.files.atomic import put_in_place, staging_folder
from hatekeras.limits import to_bytes
from hatekeras.rebuild.card import ready_card
from hatekeras.rebuild.decisions import calibration_of
from hatekeras.rebuild.detecting import Languages
from hatekeras.rebuild.exits import give_exits
from hatekeras.rebuild.figures import Figures
from hatekeras.rebuild.held_out import HeldOut
from hatekeras.rebuild.languages import unclaimed
from hatekeras.rebuild.measuring import measure
from hatekeras.rebuild.mistakes import write_mistakes
from hatekeras.rebuild.schema import RebuildConfig
from hatekeras.rebuild.shifts import language_shifts
from hatekeras.rebuild.stages import train_stages
from hatekeras.rebuild.teachers import Teacher
from hatekeras.rebuild.written import read_written
from hatekeras.recipes.loading import changed
from hatekeras.runs.assets import Assets
from hatekeras.runs.packed import PACKED_MANIFEST, PackedManifest
from hatekeras.runtime import start_tensorflow

logger = logging.getLogger(__name__)


def rebuild(config: RebuildConfig, workdir: Path, stages: int | None = None) -> Figures:
    """Trains and measures a ready model, and writes it to `workdir/packed/NAME`.

    With `stages`, it stops after that many training stages, measures on validation rows instead of
    test rows, and lists the last stage's worst mistakes in `workdir/mistakes/`.
    """
    if stages and stages > len(config.stages):
        raise HatekerasError(f"{config.name} has {len(config.stages)} stage(s). Lower --stages.")
    if not (stages or config.stages[-1].attribute_teacher):
        raise HatekerasError(
            f"The last stage of {config.name} teaches no attributes, which a ready model needs. "
            f"Pass --stages {len(config.stages)} to train and measure it as it is."
        )
    for number, (before, stage) in enumerate(pairwise(config.stages), start=2):
        if stage.averaged and before.attributes.keys() - stage.attributes.keys():
            raise HatekerasError(
                f"Stage {number} of {config.name} lacks an output of the stage before, so "
                "their weights have no mean. Remove its 'averaged'."
            )
    if unknown := [code for code in config.languages if code not in CODES]:
        raise HatekerasError(
            f"The language detector does not know {quoted(unknown)}, so {config.name} cannot claim "
            f"it. Name only these under 'languages': {', '.join(CODES)}."
        )
    # Load the evaluation data now, so that a failed download shows up before hours of training.
    for name in config.language_datasets:
        load_dataset(name)
    DialectTagger.published()
    last = train_stages(config, workdir, stages or len(config.stages))
    validation = HeldOut(Teacher(str(last), workdir), "validation", sampled=config.sampled)
    validation.languages = _languages(config, last, validation)
    validation.calibration = calibration = calibration_of(validation, config)
    if validation.languages:
        shifts = language_shifts(validation, calibration, config.languages)
        validation.languages = replace(validation.languages, shifts=shifts)

    def measured(rows: HeldOut) -> Figures:
        return measure(rows, calibration, Teacher(config.peer, workdir), config.languages)

    if stages:
        mistakes = workdir / "mistakes" / f"{last.name}.jsonl"
        write_mistakes(validation, config.stages[stages - 1], mistakes)
        logger.info("Its worst mistakes are in %s", mistakes)
        return measured(validation)
    manifest, languages = _manifest(config, last, calibration), validation.languages
    with staging_folder(last.parent) as staged:
        shutil.copytree(last, staged, dirs_exist_ok=True)
        manifest.write(staged / PACKED_MANIFEST)
        if config.early_exits:
            give_exits(config, staged, languages.shifts if languages else None)
        shipped = Teacher(str(staged), workdir, exits=True)
        test = HeldOut(shipped, "test", calibration, config.sampled, languages)
        figures = measured(test)
        if languages:
            claimed = languages.without(unclaimed(figures.languages))
            manifest = PackedManifest.read(staged / PACKED_MANIFEST)
            manifest = manifest.model_copy(update=claimed.manifest_fields)
            manifest.write(staged / PACKED_MANIFEST)
        (staged / "README.md").write_text(ready_card(config, manifest, figures), "utf-8")
        put_in_place(staged, folder := last.with_name(config.name))
    logger.info("The model is in %s", folder)
    return figures


def _languages(config: RebuildConfig, last: Path, validation: HeldOut) -> Languages | None:
    """Returns every language that the model may claim, or None if it is for English alone."""
    if not config.languages:
        return None
    start_tensorflow()
    from hatekeras.text.scripts import learnt_scripts

    scripts: dict[str, tuple[str, ...]] = {"en": ("Latin",)}
    for code, names in config.languages.items():
        tables = [read_written("train", code), *map(validation.rows, names)]
        scripts[code] = learnt_scripts([to_bytes(text) for each in tables for text in each["text"]])
    return Languages(Assets(open_run(last).checked_assets()).profiles, scripts)


def _manifest(config: RebuildConfig, last: Path, calibration: Calibration) -> PackedManifest:
    """Returns the last stage's manifest, with the ready model's name and thresholds."""
    manifest = PackedManifest.read(last / PACKED_MANIFEST)
    assert manifest.recipe is not None
    changes: dict[str, object] = {
        "name": config.name,
        "run_id": digest(f"{manifest.run_id} {config.name}")[:32],
        "origin": "distilled",
        "started_from": None,
        "recipe": changed(manifest.recipe, config.adapting),
        "calibration": calibration,
        "languages": ("en",),
        "scripts": ("Latin",),
        "language_shifts": {},
        "metrics": {},
    }
    return manifest.model_copy(update=changes)
