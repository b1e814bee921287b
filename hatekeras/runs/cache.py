"""Caches the runs and exports built from a ready, packed or published model."""

import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hatekeras.cleaning.steps import READING_VERSION
from hatekeras.errors import HatekerasError
from hatekeras.files.atomic import explain_write_errors
from hatekeras.runs.manifests import FORMAT_VERSION
from hatekeras.runs.run import Run
from hatekeras.version import __version__

logger = logging.getLogger(__name__)

Entry = TypeVar("Entry")

_USER = 0 if sys.platform == "win32" else os.getuid()


def cached(key: str, make: Callable[[Path], object], read: Callable[[Path], Entry]) -> Entry:
    """Returns `read(folder)` for the entry `key`, after `make(folder)` if it cannot be read."""
    from filelock import FileLock

    for root in _roots(create=True):
        # The path includes the versions, because another release may build a different graph.
        folder = root / f"{__version__}-{FORMAT_VERSION}-{READING_VERSION}" / key
        # An existing entry is read without a lock, so that the cache may be read-only.
        with suppress(HatekerasError, OSError):
            return read(folder)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(f"{folder}.lock").acquire()
        except OSError as error:
            logger.info("The cache in %s cannot be used: %s", root, error.strerror)
            continue
        with lock, explain_write_errors(folder):
            # Another process may have made it while this one waited.
            with suppress(HatekerasError, OSError):
                return read(folder)
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            return read(folder)
    raise HatekerasError(
        "The model has to be prepared in the cache or the temporary folder, and neither can be "
        "written to. Set HATEKERAS_CACHE to a folder that can."
    )


def cached_run(key: str, make: Callable[[Path], Run]) -> Run:
    def read(workdir: Path) -> Run:
        run = Run.open(next(workdir.glob("runs/[!.]*/"), workdir))
        run.check_files()
        run.read_metrics()
        return run

    return cached(key, make, read)


def is_cached(run: Run) -> bool:
    return any(map(run.folder.is_relative_to, _roots(create=False)))


def _roots(*, create: bool) -> Iterator[Path]:
    """Yields the user's cache, and then a temporary folder for hosts whose home is read-only."""
    from hatekeras.files.downloads import cache_folder

    # A container's user may have no home at all.
    with suppress(RuntimeError):
        yield cache_folder().absolute() / "models"
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"hatekeras-{_USER}")
        if create:
            folder.mkdir(0o700, exist_ok=True)
        # The folder must be this user's own, or another user could plant a model in it.
        if folder.lstat().st_uid == _USER:
            yield folder
