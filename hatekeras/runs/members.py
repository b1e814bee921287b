"""Opens the runs that are to be combined or compared, and finds an ensemble's members again."""

import os
from collections.abc import Sequence
from pathlib import Path

from hatekeras.data.corpus import SPLITS
from hatekeras.errors import HatekerasError, quoted
from hatekeras.evaluation.predictions import OUT_OF_FOLD, Predictions
from hatekeras.files.atomic import checksum
from hatekeras.runs.manifests import Member
from hatekeras.runs.run import Run, find_by_id


def name_alike(runs: Sequence[Run]) -> dict[str, Run]:
    """Checks that runs have the same classes, rows and splits, and returns them by unique name."""
    first = runs[0]
    for index, run in enumerate(runs):
        if any(run.manifest.run_id == other.manifest.run_id for other in runs[:index]):
            raise HatekerasError(f"{run.folder} is given twice. Leave one out.")
        if run.manifest.data.is_coarse:
            raise HatekerasError(
                f"The labels of {run.folder} say only hateful or not, so its classes cannot be "
                "compared. Measure it with 'hatekeras evaluate', or adapt it on finer labels."
            )
        if run.manifest.task.with_attributes(()) != first.manifest.task.with_attributes(()):
            raise HatekerasError(
                f"{run.folder} has {_classes(run)}, and {first.folder} has {_classes(first)}. "
                "Give runs that were trained on the same data, with the same classes."
            )
        if run.manifest.data.fingerprint != first.manifest.data.fingerprint:
            raise HatekerasError(
                f"{run.folder} has other rows or another split ({_split(run)}) than {first.folder} "
                f"({_split(first)}). Train both on the same --data, with the same --protocol."
            )
        run.check_files()
    names = [run.folder.resolve().name for run in runs]
    return {
        name if names.count(name) == 1 else str(run.folder): run
        for name, run in zip(names, runs, strict=True)
    }


def _classes(run: Run) -> str:
    task = run.manifest.task
    return f"the classes {quoted(task.classes)} with {quoted(task.hateful)} as hateful"


def _split(run: Run) -> str:
    return f"{run.manifest.data.name}, protocol {run.manifest.protocol}"


def read_aligned(runs: dict[str, Run], split: str) -> dict[str, Predictions]:
    """Returns each run's predictions for a split, with the rows in the same order."""
    aligned: dict[str, Predictions] = {}
    for name, run in runs.items():
        if not run.has_predictions(split):
            raise HatekerasError(
                f"{run.folder} has no {split} predictions. Pass --fit-on validation, or train with "
                "--set training.folds=5 for out_of_fold, or --protocol mitre for calibration."
            )
        predictions = run.read_predictions(split)
        first = next(iter(aligned.values()), predictions)
        rows = {row_id: row for row, row_id in enumerate(predictions.ids)}
        if rows.keys() != set(first.ids):
            raise HatekerasError(
                f"{run.folder} has other {split} rows than {next(iter(runs.values())).folder}, as "
                "another --limit gives. Pass --fit-on validation."
            )
        aligned[name] = predictions.take([rows[row_id] for row_id in first.ids])
    return aligned


def read_shared(
    runs: dict[str, Run], needed: str | None = None
) -> dict[str, dict[str, Predictions]]:
    """Reads each split in which all runs scored the same rows, plus the split `needed`."""
    splits = [r for r in (*SPLITS, OUT_OF_FOLD) if all(m.has_predictions(r) for m in runs.values())]
    if OUT_OF_FOLD in splits:
        sizes = {len(run.read_predictions(OUT_OF_FOLD).ids) for run in runs.values()}
        splits = splits if len(sizes) == 1 else splits[:-1]
    return {split: read_aligned(runs, split) for split in dict.fromkeys([*splits, needed]) if split}


def refer_to(run: Run, name: str, runs_folder: Path) -> Member:
    path = os.path.relpath(run.folder.resolve(), runs_folder.resolve())
    # Hash the stored bytes, so that a later release's schema does not change the digest.
    digest = checksum(run.manifest_path)
    return Member(name=name, path=path, run_id=run.manifest.run_id, digest=digest)


def find_member(ensemble: Run, member: Member) -> Run:
    """Finds an ensemble's member by run id, even if renamed, and checks that it is unchanged."""
    runs_folder = ensemble.folder.resolve().parent
    recorded = Path(os.path.normpath(runs_folder / member.path))
    places = [recorded, *recorded.parent.glob("*/"), *runs_folder.glob("*/")]
    run = find_by_id(places, member.run_id)
    remedy = "Restore it, or build the ensemble again with 'hatekeras ensemble'."
    if run is None:
        raise HatekerasError(
            f"The member '{member.name}' of {ensemble.folder} is no longer at {recorded} or beside "
            f"it. {remedy}"
        )
    if checksum(run.manifest_path) != member.digest:
        raise HatekerasError(
            f"The member '{member.name}' has changed since {ensemble.folder} was built. {remedy}"
        )
    run.check_files()
    return run
