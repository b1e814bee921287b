"""Decides whether a run may be exported as the version that servers load.

A run's "parents" are the models that it was built from. A "withdrawn" export is one that was rolled
back.
"""

import logging
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from hatekeras.data.entries import dataset_names
from hatekeras.errors import ExportRefusedError
from hatekeras.evaluation.calibration.results import LEAST_OF_EACH_KIND, Calibration
from hatekeras.recipes.schema import PRIVATE_TEXTS
from hatekeras.runs.exports import Export, base_folder, readable, versions, withdrawn
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run

logger = logging.getLogger(__name__)


def exports_of(run: Run, folders: list[Path]) -> list[Export]:
    return [each for each in readable(folders) if each.manifest.run_id == run.manifest.run_id]


def standing_calibration(run: Run, workdir: Path | None = None) -> Calibration | None:
    """Returns the calibration in force: the run's latest, unless that was rolled back.

    In that case it is the calibration of the run's newest remaining export, if there is one.
    """
    base = base_folder(workdir or run.workdir, run.manifest.name)
    own_base, latest = base_folder(run.workdir, run.manifest.name), run.read_calibration()
    gone = exports_of(run, [*withdrawn(base), *withdrawn(own_base)])
    if all(export.manifest.calibration != latest for export in gone):
        return latest
    standing = exports_of(run, versions(base))
    return standing[-1].manifest.calibration if standing else None


def standing_manifest(run: Run) -> Manifest:
    """Returns the manifest that an export of the run would have now."""
    return run.manifest.for_export(standing_calibration(run))


def inherited_calibration(
    parents: Iterable[Manifest],
    outputs: Container[str | None],
    unchanged: Container[str | None] = (),
) -> Calibration | None:
    """Returns the parents' thresholds for a new run, so that it goes on holding such comments.

    Args:
        outputs: The outputs that may inherit thresholds: the new run's attributes, and None for the
            hate score if that is comparable to the parents'.
        unchanged: The outputs that the training data had no labels for. Only these keep a block
            threshold, since the others may no longer reach the precision that it was fitted for.
    """
    kept = None
    for parent in parents:
        earlier = parent.calibration
        for each in reversed(earlier.every if earlier else ()):
            if each.attribute in outputs and not (kept and kept.of(each.attribute)):
                block = each.block_from if each.attribute in unchanged else None
                changes = {"inherited_from": parent.name, "block_from": block}
                kept = each.model_copy(update=changes | {"engine": None}).keeping(kept)
    return kept


def announce_inherited(run: Run, parents: Iterable[Manifest]) -> None:
    """Logs which of its parents' thresholds a new run has kept, changed or lost."""
    own = run.manifest.rules.thresholds
    for parent in parents:
        earlier, source = parent.calibration, parent.name
        for rule in earlier.every if earlier else ():
            name, kept = rule.attribute or "hate", own.get(rule.attribute)
            if kept == rule.thresholds:
                logger.info("It keeps the thresholds of %s for %s.", source, name)
            elif rule.attribute in (None, *run.manifest.task.attributes):
                advice = calibration_advice(run, rule.attribute)
                logger.warning(
                    "It does not keep all thresholds of %s for %s. %s", source, name, advice
                )
            else:
                logger.warning("It does not score %s, so it holds no text for that.", name)


def calibration_advice(run: Run, attribute: str | None) -> str:
    """Returns advice on how to calibrate the run, which asks for data if it has too little."""
    command = f"hatekeras calibrate {run.folder}" + (
        f" --attribute {attribute}" if attribute else ""
    )
    if run.is_measured:
        rows = run.read_predictions("validation")
        truth = rows.truth(attribute)[~rows.seen]
        if min((truth == 1).sum(), (truth == 0).sum()) >= LEAST_OF_EACH_KIND:
            return f"Run '{command}' with your goal."
    return (
        f"Run '{command} --data FILE' with your goal, on comments that it did not learn from: at "
        f"least {LEAST_OF_EACH_KIND} with {attribute or 'hate'}, and as many without."
    )


def require_fit_to_serve(
    run: Run, workdir: Path, calibration: Calibration | None, *, force: bool = False
) -> list[str]:
    """Raises `ExportRefusedError` if an export would leak texts or downgrade the served model.

    With `force`, it returns those reasons instead.
    """
    base = base_folder(workdir, run.manifest.name)
    reasons = [*leaks(run), *_regressions(run, calibration, base)]
    if force or not reasons:
        return reasons
    place = f" --workdir {workdir}" if workdir.resolve() != run.workdir.resolve() else ""
    remedy = f"To export it all the same, run 'hatekeras export {run.folder}{place} --force'."
    for export in exports_of(run, withdrawn(base)):
        if calibration and calibration == export.manifest.calibration:
            remedy = f"Choose another goal or other rows, or rename {export.folder} to restore it."
    raise ExportRefusedError(
        f"{run.folder} is kept, but was not exported. {' '.join(reasons)} {remedy}"
    )


def leaks(run: Run) -> Iterator[str]:
    manifest = run.manifest
    if manifest.ensemble:
        for member in manifest.ensemble.members:
            yield from leaks(find_member(run, member))
        return
    is_public = not manifest.teacher and set(manifest.data.sources) <= set(dataset_names())
    if run.recipe.lists_rare_words and not is_public:
        yield (
            f"The word lists of {manifest.name} keep what fewer than {PRIVATE_TEXTS} of your texts "
            "hold, so those texts could be read from an export. Train it again, with the default "
            "text.min_texts."
        )


def _regressions(run: Run, calibration: Calibration | None, base: Path) -> Iterator[str]:
    live = next(readable(reversed(versions(base))), None)
    is_live = live is not None and live.manifest.run_id == run.manifest.run_id
    if live and is_live and live.manifest.calibration == calibration:
        return
    for export in exports_of(run, withdrawn(base)):
        if calibration == export.manifest.calibration or not (calibration or is_live):
            yield f"It was withdrawn, as {export.folder}."
    if live is None:
        return

    new, old, in_use = run.manifest, live.manifest, f"{live.folder}, the version in use,"
    if not is_live and not old.is_demonstration:
        if new.is_demonstration:
            yield f"It learnt from the bundled sample, and {in_use} did not. Train on real data."
        for stand_in in new.stand_ins:
            if all(stand_in.wanted != other.wanted for other in old.stand_ins):
                yield f"{stand_in.caveat} {in_use} has no such stand-in. {stand_in.reason}"
    if not is_live and (run.is_archived or new.created < _created(live)):
        yield f"It is superseded by a later run named {new.name}, and would replace {live.folder}."
    for rule in old.calibration.every if old.calibration else ():
        name = rule.attribute or "hate"
        if rule.attribute and rule.attribute not in new.task.attributes:
            yield f"It does not score {name}, which {in_use} holds texts for."
        elif not _replaces(calibration and calibration.of(rule.attribute), rule):
            advice = calibration_advice(run, rule.attribute)
            yield f"It is not calibrated for {name}, and {in_use} is. {advice}"


def _replaces(new: Calibration | None, old: Calibration) -> bool:
    """Whether the `new` thresholds may replace those being served without `--force`."""
    if not new or not new.inherited_from:
        return new is not None
    # Inherited thresholds must equal the served ones. Even then, a hate threshold that was fitted
    # to the served model says nothing about the new weights, so those need their own calibration.
    return new.thresholds == old.thresholds and bool(old.attribute or old.inherited_from)


def _created(export: Export) -> str:
    run = None if export.manifest.created else export.find_run()
    return run.manifest.created if run else export.manifest.created
