"""Rebuilds a ready model: trains its stages, sets its thresholds, measures it and packs it."""

import logging
import shutil
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from hatekeras.data.catalog import load_dataset
from hatekeras.data.dialect import DialectTagger
from hatekeras.data.duplicates import digest
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.files.atomic import put_in_place, staging_folder
from hatekeras.limits import to_bytes
from hatekeras.rebuild.card import ready_card
from hatekeras.rebuild.decisions import calibration_of
from hatekeras.rebuild.figures import Figures
from hatekeras.rebuild.held_out import HeldOut
from hatekeras.rebuild.languages import evidence_of, measure_language
from hatekeras.rebuild.measuring import measure
from hatekeras.rebuild.mistakes import write_mistakes
from hatekeras.rebuild.schema import RebuildConfig
from hatekeras.rebuild.stages import train_stages
from hatekeras.rebuild.teachers import Teacher
from hatekeras.recipes.loading import changed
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
        if stage.averaged and stage.attributes.keys() != before.attributes.keys():
            raise HatekerasError(
                f"Stage {number} of {config.name} has other outputs than the stage before, so "
                "their weights have no mean. Remove its 'averaged'."
            )
    # Load the evaluation data now, so that a failed download shows up before hours of training.
    samples = {
        code: load_dataset(data.validation).split("validation").texts
        for code, data in config.languages.items()
    }
    DialectTagger.published()
    last = train_stages(config, workdir, stages or len(config.stages))
    validation = HeldOut(Teacher(str(last), workdir), "validation")
    validation.calibration = calibration = calibration_of(validation, config)
    evidence = evidence_of(validation, config.languages)

    def measured(rows: HeldOut) -> Figures:
        languages = (
            measure_language(rows, code, data, evidence[code])
            for code, data in config.languages.items()
        )
        return measure(rows, calibration, Teacher(config.peer, workdir), languages)

    if stages:
        mistakes = workdir / "mistakes" / f"{last.name}.jsonl"
        write_mistakes(validation, config.stages[stages - 1], mistakes)
        logger.info("Its worst mistakes are in %s", mistakes)
        return measured(validation)
    claimed = {code: texts for code, texts in samples.items() if evidence[code].is_clear}
    manifest = _manifest(config, last, calibration, claimed)
    with staging_folder(last.parent) as staged:
        shutil.copytree(last, staged, dirs_exist_ok=True)
        manifest.write(staged / PACKED_MANIFEST)
        figures = measured(HeldOut(Teacher(str(staged), workdir), "test", calibration))
        (staged / "README.md").write_text(ready_card(config, manifest, figures), "utf-8")
        put_in_place(staged, folder := last.with_name(config.name))
    logger.info("The model is in %s", folder)
    return figures


def _scripts(samples: Iterable[np.ndarray]) -> Iterator[str]:
    yield "Latin"
    for texts in samples:
        start_tensorflow()
        from hatekeras.text.scripts import learnt_scripts

        yield from learnt_scripts([to_bytes(text) for text in texts])


def _manifest(
    config: RebuildConfig, last: Path, calibration: Calibration, claimed: dict[str, np.ndarray]
) -> PackedManifest:
    """Returns the last stage's manifest, with the ready model's name, thresholds and languages.

    `claimed` maps each supported language other than English to sample texts, which show its
    script.
    """
    manifest = PackedManifest.read(last / PACKED_MANIFEST)
    assert manifest.recipe is not None
    changes: dict[str, object] = {
        "name": config.name,
        "run_id": digest(f"{manifest.run_id} {config.name}")[:32],
        "origin": "distilled",
        "started_from": None,
        "recipe": changed(manifest.recipe, config.adapting),
        "calibration": calibration,
        "languages": ("en", *claimed),
        "scripts": tuple(dict.fromkeys(_scripts(claimed.values()))),
        "metrics": {},
    }
    return manifest.model_copy(update=changes)
