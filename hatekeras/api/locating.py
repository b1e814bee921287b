"""Turns what MODEL may be into a folder. A ready, packed or `hf://` model is cached as a run."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from hatekeras.api.arguments import Place
from hatekeras.api.export import export, export_onnx
from hatekeras.data.published_labels import HeadOptions
from hatekeras.errors import HatekerasError, suggest
from hatekeras.files.atomic import explain_write_errors
from hatekeras.runs import packed
from hatekeras.runs.engines import onnx_obstacle, run_for_onnx
from hatekeras.runs.exports import ONNX_GRAPH, find_model, newest_export_of, onnx_folder, run_of
from hatekeras.runs.manifests import FORMAT_VERSION
from hatekeras.runs.ready import ready_models
from hatekeras.runs.run import Run, find_by_id, is_run
from hatekeras.runtime import EngineName, start_keras
from hatekeras.version import __version__

logger = logging.getLogger(__name__)

_HUB = "hf://"


def locate(model: Place, engine: EngineName | None = None) -> Path:
    """Returns the folder to score with. A model in the cache is made ready for its engine."""
    if engine not in (None, *(names := get_args(EngineName))):
        raise HatekerasError(f"There is no engine {engine!r}. {suggest(str(engine), names)}")
    folder, run = _stored(model)
    if not run:
        return folder
    # A packed run's id is the key that it is cached under.
    is_packed = run.workdir.name == run.manifest.run_id
    if engine == "onnx" or (not engine and is_packed and not onnx_obstacle(run.manifest)):
        folder = onnx_folder(run.workdir, run_for_onnx(run).manifest.name)
        _prepare(run, folder.exists, lambda: export_onnx(run, run.workdir, force=True))
    else:
        _prepare(run, lambda: newest_export_of(run), lambda: export(run, run.workdir, force=True))
    return folder


def _stored(model: Place) -> tuple[Path, Run | None]:
    """Returns the folder of a run or an export, and the run itself if the cache holds it."""
    name = os.fspath(model)
    folder = Path(name).expanduser()
    if not os.path.lexists(folder):
        folder = ready_models().get(name, folder)
    if name.startswith(_HUB):
        folder = download(name)
        if not packed.is_packed(folder):
            key = f"{name.removeprefix(_HUB).replace('/', '--')}-{folder.name}"
            run = _cached(key, lambda to: import_into(to, name, folder, None, HeadOptions()))
            return run.folder, run
    if packed.is_packed(folder):
        run = _cached(packed.digest_of(folder), lambda to: packed.unpack(folder, to))
        return run.folder, run
    if any(folder.glob("model.safetensors")):
        raise HatekerasError(
            f"{folder} is in Hugging Face's layout. Run 'hatekeras import {folder}'."
        )
    return folder, None


def open_run(model: Place) -> Run:
    """Returns the run behind any model, for reading."""
    folder, _ = _stored(model)
    is_export = (folder / ONNX_GRAPH).exists() or any(folder.glob("**/saved_model.pb"))
    if is_run(folder) or not is_export:
        return Run.open(folder)
    if run := run_of(find_model(folder)):
        return run
    raise HatekerasError(
        f"{folder} is an export, and its run is not in runs/ of the same workdir. Name the run."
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
        folder = hub.download(repository, packed.FILES[0]).parent
        for name in packed.FILES[1:]:
            hub.download(repository, name, revision=folder.name)
        return folder
    from hatekeras.pretrained.sources import fetch_repository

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


def _cached(key: str, make: Callable[[Path], Run]) -> Run:
    # Another release may export another graph.
    workdir = _models_folder() / f"{__version__}-{FORMAT_VERSION}" / key

    def stored() -> Run | None:
        return next(map(Run.open, workdir.glob("runs/[!.]*/")), None)

    # Runs and exports appear whole, so a filled cache needs no lock and may be read-only.
    if run := stored():
        return run
    with _locked(workdir):
        return stored() or make(workdir)


def _prepare(run: Run, is_done: Callable[[], object], make: Callable[[], object]) -> None:
    if not is_done():
        with _locked(run.workdir):
            if not is_done():
                logger.info("Preparing %s for scoring, which is done once", run.manifest.name)
                make()


@contextmanager
def _locked(workdir: Path) -> Iterator[None]:
    from filelock import FileLock

    with explain_write_errors(workdir):
        workdir.mkdir(parents=True, exist_ok=True)
        with FileLock(workdir / "lock"):
            yield
