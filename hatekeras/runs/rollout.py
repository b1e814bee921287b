"""Decides whether a run may be exported as the version that servers load."""

from collections.abc import Iterator
from pathlib import Path

from hatekeras.data.entries import dataset_names
from hatekeras.errors import HeldError
from hatekeras.evaluation.calibration.policy import Calibration
from hatekeras.recipes.schema import PRIVATE_TEXTS
from hatekeras.runs.exports import Export, base_folder, readable, versions, withdrawn
from hatekeras.runs.members import find_member
from hatekeras.runs.run import Run


def exports_of(run: Run, folders: list[Path]) -> list[Export]:
    return [each for each in readable(folders) if each.manifest.run_id == run.manifest.run_id]


def standing_calibration(run: Run, workdir: Path | None = None) -> Calibration | None:
    """Returns the run's latest calibration or, if that was withdrawn, that of its last export."""
    base = base_folder(workdir or run.workdir, run.manifest.name)
    own_base, latest = base_folder(run.workdir, run.manifest.name), run.read_calibration()
    gone = exports_of(run, [*withdrawn(base), *withdrawn(own_base)])
    if all(export.manifest.calibration != latest for export in gone):
        return latest
    standing = exports_of(run, versions(base))
    return standing[-1].manifest.calibration if standing else None


def require_fit_to_serve(
    run: Run, workdir: Path, calibration: Calibration | None, *, force: bool = False
) -> list[str]:
    """Raises `HeldError` if exporting `run` would leak texts or downgrade the served model.

    With `force`, it returns those reasons instead.
    """
    base = base_folder(workdir, run.manifest.name)
    reasons = [*leaks(run), *_regressions(run, calibration, base)]
    if force or not reasons:
        return reasons
    place = f" --workdir {workdir}" * (workdir.resolve() != run.workdir.resolve())
    remedy = f"To export it all the same, run 'hatekeras export {run.folder}{place} --force'."
    for export in exports_of(run, withdrawn(base)):
        if calibration and calibration == export.manifest.calibration:
            remedy = f"Choose another goal or other rows, or rename {export.folder} to restore it."
    raise HeldError(f"{run.folder} is kept, but was not exported. {' '.join(reasons)} {remedy}")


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
    had_hate = old.calibration and old.calibration.of(None)
    if old.calibration and (not calibration or (had_hate and not calibration.of(None))):
        yield (
            f"It is not calibrated, and {in_use} is. Run 'hatekeras calibrate {run.folder}' with "
            "your goal."
        )


def _created(export: Export) -> str:
    run = None if export.manifest.created else export.find_run()
    return run.manifest.created if run else export.manifest.created
