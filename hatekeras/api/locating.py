"""Turns what MODEL may be into a folder. A ready, packed or `hf://` model is cached as a run."""

import logging
import os
import re
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from hatekeras.api.arguments import Place
from hatekeras.api.export import export
from hatekeras.data.published_labels import HeadOptions
from hatekeras.errors import HatekerasError
from hatekeras.files.atomic import explain_write_errors
from hatekeras.runs import packed
from hatekeras.runs.exports import find_model, newest_export_of, run_of
from hatekeras.runs.manifests import FORMAT_VERSION
from hatekeras.runs.ready import ready_models
from hatekeras.runs.run import Run, find_by_id, is_run
from hatekeras.runtime import start_keras
from hatekeras.version import __version__

logger = logging.getLogger(__name__)

_HUB = "hf://"


def locate(model: Place, *, exported: bool = True) -> Path:
    """Returns the folder of a run or an export.

    Args:
        exported: Whether a run in the cache needs its export too.
    """
    name = os.fspath(model)
    folder = Path(name).expanduser()
    if not os.path.lexists(folder):
        folder = ready_models().get(name, folder)
    if name.startswith(_HUB):
        folder = download(name)
        if not packed.is_packed(folder):
            key = f"{name.removeprefix(_HUB).replace('/', '--')}-{folder.name}"
            return _cached(
                key, lambda to: import_into(to, name, folder, None, HeadOptions()), exported
            )
    if packed.is_packed(folder):
        return _cached(packed.digest_of(folder), lambda to: packed.unpack(folder, to), exported)
    if any(folder.glob("model.safetensors")):
        raise HatekerasError(
            f"{folder} is in Hugging Face's layout. Run 'hatekeras import {folder}'."
        )
    return folder


def open_run(model: Place) -> Run:
    """Returns the run behind any model, for reading."""
    folder = locate(model, exported=False)
    if is_run(folder) or not any(folder.glob("**/saved_model.pb")):
        return Run.open(folder)
    if run := run_of(find_model(folder)):
        return run
    raise HatekerasError(
        f"{folder} is an export, and its run is not in runs/ beside saved_models/. Name the run."
    )


def own_run(model: Place, workdir: Path, name: str | None = None) -> Run:
    """Returns a run that may be changed: one in the cache, or renamed, is copied to `workdir`."""
    run = open_run(model)
    if is_cached(run):
        folder = workdir / "runs" / run.manifest.name
        if not name and folder.exists() and not find_by_id([folder], run.manifest.run_id):
            raise HatekerasError(
                f"{os.fspath(model)} is first copied into runs/, where {folder} is another run. "
                "Use that one, or give the copy a name with --name."
            )
        return run.copied_to(workdir, name or run.manifest.name)
    return run.copied_to(run.workdir, name) if name else run


def is_cached(run: Run) -> bool:
    return run.folder.is_relative_to(_models_folder())


def download(address: str) -> Path:
    """Returns the folder of `hf://owner/name`, which is a packed run or a transformer."""
    from hatekeras.files import hugging_face as hub

    repository = address.removeprefix(_HUB)
    if all(files := [hub.cached(repository, name) for name in packed.FILES]):
        return Path(str(files[0])).parent
    if not hub.cached(repository, "config.json") and hub.size_of(repository, packed.FILES[0]):
        return hub.download(repository, packed.FILES)
    start_keras()
    from hatekeras.encoders.transformer.sources import fetch_repository

    return fetch_repository(repository)


def import_into(
    workdir: Path, source: str, folder: Path, name: str | None, options: HeadOptions
) -> Run:
    start_keras()
    from hatekeras.training.importing import import_classifier

    last = (
        source.rstrip("/").rpartition("/")[2] if source.startswith(_HUB) else folder.resolve().name
    )
    name = name or re.sub(r"[^\w.-]+", "_", last).strip("_.-")[:100] or "imported"
    return import_classifier(source, folder, name, workdir, options)


def _models_folder() -> Path:
    from hatekeras.files.downloads import cache_folder

    return cache_folder().absolute() / "models"


def _cached(key: str, make: Callable[[Path], Run], exported: bool) -> Path:
    # Another release may export another graph.
    workdir = _models_folder() / f"{__version__}-{FORMAT_VERSION}" / key

    def stored() -> Run | None:
        return next(map(Run.open, workdir.glob("runs/[!.]*/")), None)

    # Runs and exports appear whole, so a filled cache needs no lock and may be read-only.
    if (run := stored()) and (not exported or newest_export_of(run)):
        return run.folder
    with explain_write_errors(workdir):
        workdir.mkdir(parents=True, exist_ok=True)
        with FileLock(workdir / "lock"):
            run = stored() or make(workdir)
            if exported and not newest_export_of(run):
                logger.info("Preparing %s for scoring, which is done once", run.manifest.name)
                export(run, workdir, force=True)
    return run.folder
