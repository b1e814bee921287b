"""Polls for new versions of the model, and serves the newest one that works."""

import gc
import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hatekeras.errors import HatekerasError, first_line
from hatekeras.runs.exports import versions
from hatekeras.runs.run import is_run
from hatekeras.runtime import EngineName
from hatekeras.scoring.resolver import Model, resolve
from hatekeras.server import monitoring
from hatekeras.server.errors import ApiError
from hatekeras.server.monitoring import warn
from hatekeras.server.versions import BackendVersion, LocalVersion, Version
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_POLLS = 1
# A `Check` is called on each new model version's `Task`. It raises `HatekerasError` if `--map` or
# the policy names a class or an attribute that the version lacks.
Check = Callable[[Task], None]


class Source(ABC):
    """Provides the model version to serve, and replaces it when a newer one appears.

    A request reads `version` only once, so that all its texts are scored by the same model.
    """

    version: Version
    is_ready = True

    @abstractmethod
    def poll(self) -> None: ...

    def watch(self, stopped: threading.Event) -> None:
        while not stopped.wait(_SECONDS_BETWEEN_POLLS):
            try:
                # An OSError is ignored until the next poll, because it may only mean that a
                # version's folder is being moved or deleted.
                with suppress(OSError):
                    self.poll()
            except HatekerasError as error:
                warn(f"Version {self.version.number} is still served. {error}")

    def _serve(self, version: Version) -> None:
        earlier, self.version = getattr(self, "version", version).manifest, version
        manifest, number = version.manifest, version.number
        for name in earlier.rules.thresholds.keys() - manifest.rules.thresholds.keys():
            logger.warning("Version %d is not calibrated for %s.", number, name or "hate")
        monitoring.VERSION.set(number)
        logger.info("Serving version %d of %s", number, manifest.name)


class LocalSource(Source):
    def __init__(self, model: Path, check: Check, engine: EngineName | None) -> None:
        self._model, self._check, self._engine = model.absolute(), check, engine
        self._folder: Path | None = None
        self._broken: dict[Path, object] = {}
        self._has_replaced = False
        self.poll()

    def poll(self) -> None:
        if self._has_replaced:
            # The previous model has reference cycles, so only the garbage collector can free its
            # memory. The collector runs one poll after the swap, when requests have stopped using
            # that model.
            self._has_replaced = False
            gc.collect()
        folders = [] if is_run(self._model) else versions(self._model)[::-1]
        folders = folders or [servable(self._model, self._engine).folder]
        for folder in folders:
            if folder == self._folder:
                return
            # A version that failed to load may have been only partly copied, so it is tried again
            # once its files' sizes or times change.
            stamp = [
                (path, path.stat().st_size, path.stat().st_mtime) for path in folder.rglob("*")
            ]
            if self._broken.get(folder) == stamp:
                continue
            try:
                return self._load(folder)
            except Exception as error:
                if self._folder is None and folder == folders[-1]:
                    raise
                self._broken[folder] = stamp
                monitoring.BROKEN_VERSIONS.inc()
                cause = str(error) if isinstance(error, HatekerasError) else first_line(error)
                logger.warning("Version %s is passed over. %s", folder.name, cause)

    def _load(self, folder: Path) -> None:
        model = servable(folder, self._engine)
        self._check(model.manifest.task)
        self._serve(LocalVersion(model))
        self._folder, self._has_replaced = folder, True


class BackendSource(Source):
    """Follows TF Serving's current version, and reads that version's manifest from local disk."""

    def __init__(self, model: Path, check: Check, url: str) -> None:
        self._model, self._check, self._url = servable(model, None), check, url
        self._follow(self._model)
        self.poll()

    def _follow(self, model: Model, number: int | None = None) -> None:
        self._check(model.manifest.task)
        self._remote = BackendVersion(model, self._url)
        self._remote.number = number or self._remote.number
        self._serve(self._remote)

    def poll(self) -> None:
        number = self._remote.served_version()
        if number is not None and number != self._remote.number:
            folder = self._model.folder.with_name(str(number))
            self._follow(resolve(folder) if folder.is_dir() else self._model, number)
        try:
            self._remote.score(["Good morning."])
        except ApiError as error:
            if self.is_ready:
                logger.warning("%s Requests get %d until that ends.", error, error.status)
            self.is_ready = False
            return
        if not self.is_ready:
            logger.info("The backend answers.")
        self.is_ready = True


def servable(folder: Path, engine: EngineName | None) -> Model:
    model = resolve(folder, engine)
    model.require_servable()
    return model
