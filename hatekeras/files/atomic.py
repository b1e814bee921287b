"""Writes files and folders atomically, so that a crash never leaves a partial one in place."""

import errno
import hashlib
import logging
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from hatekeras.errors import HatekerasError, first_line

logger = logging.getLogger(__name__)


OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")


@contextmanager
def explain_write_errors(place: Path | str) -> Iterator[None]:
    """Turns a failure to write to `place` into a message with its remedy."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = (
            "Free some disk space, or write somewhere else."
            if error.errno in (*OUT_OF_ROOM, errno.EIO)
            else "Choose a place that you can write to."
        )
        cause = error.strerror or first_line(error)
        raise HatekerasError(f"Cannot write to {place}: {cause}. {remedy}") from error


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """Yields a hidden folder in `parent`, which is removed unless the caller renames it."""
    # `mkdtemp` is not used, because its mode 0700 would hide an export from a server that runs as
    # another user.
    folder = parent / f".partial-{uuid.uuid4().hex}"
    with explain_write_errors(parent):
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def flush_folder(folder: Path) -> None:
    """Syncs a folder's files to disk, so that they survive a crash right after a rename."""
    for path in folder.rglob("*"):
        if path.is_file():
            # Windows syncs only a file that is open for writing.
            with path.open("r+b" if os.name == "nt" else "rb") as file:
                os.fsync(file.fileno())


def rename_if_free(folder: Path, target: Path) -> bool:
    """Renames `folder` to `target`, or returns False if another folder or file is already there."""
    try:
        folder.rename(target)
    except OSError as error:
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR):
            return False
        raise
    return True


def put_in_place(staged: Path, folder: Path) -> None:
    """Renames `staged` to `folder`. An existing `folder` is kept under a name such as `NAME@1`."""
    flush_folder(staged)
    while not rename_if_free(staged, folder):
        numbers = [path.name.rpartition("@")[2] for path in folder.parent.glob(f"{folder.name}@*")]
        number = 1 + max(map(int, filter(str.isdecimal, numbers)), default=0)
        kept = folder.rename(folder.with_name(f"{folder.name}@{number}"))
        logger.info("The earlier %s is kept as %s", folder.name, kept)


@contextmanager
def replacing_file(path: Path, *, private: bool = False) -> Iterator[TextIO]:
    """Yields a text file that replaces `path` only if the block succeeds.

    Only the owner can read a `private` file. Any other keeps the mode of the file it replaces.
    """
    with explain_write_errors(path):
        # Devices, pipes and paths such as /dev/stdout are written directly, because renaming a file
        # over them would replace them.
        if _DESCRIPTOR.fullmatch(str(path)) or (path.exists() and not path.is_file()):
            with _append_text(path) as file:
                yield file
            return
        target = path.resolve()
        partial = target.with_name(f".partial-{uuid.uuid4().hex}")
        try:
            partial.touch(0o600 if private else 0o666)
            with _append_text(partial) as file:
                if not private and target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _append_text(path: Path) -> TextIO:
    return path.open("a", encoding="utf-8", errors="backslashreplace", newline="")


def require_room(folder: Path, size: int) -> None:
    """Raises `HatekerasError` if the disk of `folder` has fewer than `size` bytes free."""
    with staging_folder(folder) as probe:
        free = shutil.disk_usage(probe).free
    if free < size:
        raise HatekerasError(
            f"The disk that holds {folder} has {free / 1e6:,.0f} MB free, and about "
            f"{size / 1e6:,.0f} MB are needed. Free some disk space, or pass another --workdir."
        )


def copy_folder(source: Path, target: Path, mode: int = 0o777) -> None:
    """Copies a folder's contents without their metadata.

    `shutil.copytree` is not used, because it hides the errno that shows that the disk is full.
    """
    target.mkdir(mode)
    for path in source.iterdir():
        (copy_folder if path.is_dir() else shutil.copyfile)(path, target / path.name)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def make_private(folder: Path) -> None:
    """Restricts a folder, and the files directly in it, to their owner."""
    folder.chmod(0o700)
    for path in folder.iterdir():
        if path.is_file():
            path.chmod(0o600)
