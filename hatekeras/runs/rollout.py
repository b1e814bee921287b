"""Decides whether a run may become the version that servers take up."""

from pathlib import Path

from hatekeras.data.entries import dataset_names
from hatekeras.errors import HeldError
from hatekeras.evaluation.decisions import Calibration
from hatekeras.recipes.schema import PRIVATE_TEXTS
from hatekeras.runs.additions import read_calibration
from hatekeras.runs.exports import Export, base_folder, readable, versions, withdrawn
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run


def exports_of(run: Run, folders: list[Path]) -> list[Export]:
    return [each for each in readable(folders) if each.manifest.run_id == run.manifest.run_id]


def standing_calibration(run: Run, workdir: Path | None = None) -> Calibration | None:
    """Returns the run's latest calibration or, if that was withdrawn, that of its last export."""
    base = base_folder(workdir or run.workdir, run.manifest.name)
    own_base, latest = base_folder(run.workdir, run.manifest.name), read_calibration(run)
    gone = exports_of(run, [*withdrawn(base), *withdrawn(own_base)])
    if all(export.manifest.calibration != latest for export in gone):
        return latest
    standing = exports_of(run, versions(base))
    return standing[-1].manifest.calibration if standing else None


def require_fit_to_serve(run: Run, workdir: Path, calibration: Calibration | None) -> None:
    """Raises `HeldError` if exporting `run` would leak texts, or replace a better-founded model."""
    base = base_folder(workdir, run.manifest.name)
    if reason := _leak(run) or _regression(run, calibration, base):
        place = f" --workdir {workdir}" * (workdir.resolve() != run.workdir.resolve())
        raise HeldError(
            f"{run.folder} is kept, but was not exported. {reason} To export it all the same, run "
            f"'hatekeras export {run.folder}{place} --force'."
        )


def _leak(run: Run) -> str | None:
    manifest = run.manifest
    if manifest.ensemble:
        members = (find_member(run, member) for member in manifest.ensemble.members)
        return next(filter(None, map(_leak, members)), None)
    is_public = not manifest.teacher and set(manifest.data["sources"]) <= set(dataset_names())
    if is_public or not run.recipe.lists_rare_words:
        return None
    return (
        f"The word lists of {manifest.name} keep what fewer than {PRIVATE_TEXTS} of your texts "
        "hold, so those texts could be read from an export. Train it again, with the default "
        "text.min_texts."
    )


def _regression(run: Run, calibration: Calibration | None, base: Path) -> str | None:
    live = next(readable(reversed(versions(base))), None)
    is_live = live is not None and live.manifest.run_id == run.manifest.run_id
    if live and is_live and live.manifest.calibration == calibration:
        return None
    for export in exports_of(run, withdrawn(base)):
        if calibration == export.manifest.calibration or not (calibration or is_live):
            return f"It was withdrawn, as {export.folder}."
    if live is None:
        return None

    in_use = f"{live.folder}, the version in use,"
    if not is_live:
        new, old = run.manifest, live.manifest
        if new.is_demonstration and not old.is_demonstration:
            return f"It learnt from the bundled sample, and {in_use} did not. Train on real data."
        replaced = {stand_in.wanted for stand_in in old.stand_ins}
        for stand_in in new.stand_ins:
            if stand_in.wanted not in replaced and not old.is_demonstration:
                return f"{stand_in.caveat} {in_use} has no such stand-in. {stand_in.reason}"
        if run.is_archived or new.created < _created(live):
            return f"A later run has superseded it, and it would replace {live.folder}."
    if live.manifest.calibration and not calibration:
        return (
            f"It is not calibrated, and {in_use} is. Run 'hatekeras calibrate {run.folder}' with "
            "your goal."
        )
    return None


def _created(export: Export) -> str:
    run = None if export.manifest.created else export.find_run()
    return run.manifest.created if run else export.manifest.created
