"""Unfinished runs, which keep their checkpoints in `.NAME.unfinished/<id>/` beside `NAME`."""

import json
import logging
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hatekeras.errors import DivergedError, HatekerasError
from hatekeras.files.atomic import explain_write_errors, replacing_file
from hatekeras.runs.checkpoints import DEFAULT_MINUTES, Checkpoints, seconds_trained

logger = logging.getLogger(__name__)


_IDENTITY = "attempt.json"
_FORMAT_VERSION = 1

# An `Identity` has every input that affects the result, as JSON values. A run can be resumed only
# with the same identity.
Identity = Mapping[str, Any]


@dataclass(frozen=True)
class UnfinishedRun:
    """A run that is in progress or was interrupted. `minutes` is None on a read-only worker."""

    folder: Path
    minutes: float | None

    @property
    def run_id(self) -> str:
        return self.folder.name

    @property
    def events_folder(self) -> Path:
        return self.folder / "tensorboard"

    def checkpoints(self, fold: int = 0) -> Checkpoints:
        events = None if self.minutes is None else self.events_folder / f"fold_{fold + 1}"
        return Checkpoints(self.folder / f"fold_{fold + 1}.safetensors", events, self.minutes)

    @property
    def seconds(self) -> float:
        """The seconds of training that its checkpoints have saved."""
        return sum(map(seconds_trained, self.folder.glob("*.safetensors")))


def is_unfinished(target: Path) -> bool:
    return bool(_unfinished_runs(_parent(target), None))


@contextmanager
def unfinished_run(
    target: Path,
    identity: Identity,
    *,
    resume: bool = False,
    minutes: float | None = DEFAULT_MINUTES,
) -> Iterator[UnfinishedRun]:
    """Yields a new or resumed unfinished run for the folder `target`, and locks that name.

    If the block succeeds, all unfinished runs of that name are deleted. If not, checkpoints stay.
    """
    parent, is_writer = _parent(target), minutes is not None
    with locked(parent, target.name) if is_writer else nullcontext():
        earlier = _unfinished_runs(parent, minutes)
        unfinished = UnfinishedRun(parent / uuid.uuid4().hex, minutes)
        if resume and earlier:
            unfinished = _furthest(earlier, identity, target.name)
        elif resume:
            logger.info("There is no checkpoint of %s, so it starts anew.", target.name)
        elif earlier:
            logger.warning(
                "Starting again, though %s holds a checkpoint. Until this training ends, you can "
                "stop it and go on from there with --resume.",
                parent,
            )
        if not is_writer:
            yield unfinished
            return
        try:
            with explain_write_errors(parent):
                unfinished.folder.mkdir(exist_ok=True)
            with replacing_file(unfinished.folder / _IDENTITY) as file:
                json.dump({"format_version": _FORMAT_VERSION, **identity}, file, indent=2)
            yield unfinished
        except BaseException as error:
            if isinstance(error, DivergedError) or not any(unfinished.folder.glob("*.safetensors")):
                shutil.rmtree(unfinished.folder, ignore_errors=True)
            raise
        for folder in parent.glob("*/"):
            # Unlink this first, so that a kill cannot leave a resumable run that lacks checkpoints.
            with suppress(OSError):
                (folder / _IDENTITY).unlink()
            shutil.rmtree(folder, ignore_errors=True)


def require_same(stored: Identity, wanted: Identity, name: str) -> None:
    if changed := _differences(stored, wanted):
        raise HatekerasError(
            f"{name} cannot be resumed, as it was started with {', and '.join(changed[:5])}. Run "
            "the same command on the same files as then, or leave out --resume to start again."
        )


def _differences(stored: Identity, wanted: Identity, prefix: str = "") -> list[str]:
    changed = []
    for key in {**wanted, **stored}:
        before, now = stored.get(key), wanted.get(key)
        if isinstance(before, dict) and isinstance(now, dict):
            changed += _differences(before, now, f"{prefix}{key}.")
        elif before != now:
            values = f" ({before!r}, not {now!r})"
            changed.append(f"another '{prefix}{key}'" + (values if len(values) < 70 else ""))
    return changed


def _parent(target: Path) -> Path:
    return target.with_name(f".{target.name}.unfinished")


def _unfinished_runs(parent: Path, minutes: float | None) -> list[UnfinishedRun]:
    folders = (path.parent for path in parent.glob(f"*/{_IDENTITY}"))
    return [
        UnfinishedRun(folder, minutes) for folder in folders if any(folder.glob("*.safetensors"))
    ]


def _furthest(candidates: list[UnfinishedRun], identity: Identity, name: str) -> UnfinishedRun:
    def stored(unfinished: UnfinishedRun) -> Identity:
        try:
            return dict(json.loads((unfinished.folder / _IDENTITY).read_bytes()))
        except (TypeError, ValueError) as error:
            raise HatekerasError(f"{unfinished.folder} is damaged. Delete that folder.") from error

    wanted = {"format_version": _FORMAT_VERSION, **identity}
    best = max(candidates, key=lambda each: (not _differences(stored(each), wanted), each.seconds))
    require_same(stored(best), wanted, name)
    return best


@contextmanager
def locked(folder: Path, name: str) -> Iterator[None]:
    """Locks a folder against other processes. The OS releases the lock of a killed process."""
    lock = FileLock(folder / "lock", blocking=False)
    with explain_write_errors(folder.parent):
        try:
            lock.acquire()
        except Timeout:
            raise HatekerasError(
                f"Another process is training {name} in {folder.parent}. Wait for it to end, or "
                "give this one another name."
            ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
            folder.rmdir()
        lock.release()
