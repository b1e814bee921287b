"""Finds the model, or the run, that an argument names. A published one is downloaded first."""

import os
import re
from pathlib import Path

from hatekeras.api.arguments import Place
from hatekeras.data.published_labels import HeadOptions
from hatekeras.errors import HatekerasError
from hatekeras.runs import packed
from hatekeras.runs.cache import cached_run, is_cached
from hatekeras.runs.run import Run
from hatekeras.runtime import EngineName, start_keras
from hatekeras.scoring import resolver

_HUB = "hf://"


def locate(model: Place) -> Path:
    """Returns the model's folder. A classifier on Hugging Face is imported into the cache."""
    if not (name := os.fspath(model)).startswith(_HUB):
        return resolver.folder_of(name)
    if packed.is_packed(folder := download(name)):
        return folder
    key = f"{name.removeprefix(_HUB).replace('/', '--')}-{folder.name}"
    return cached_run(key, lambda to: import_into(to, name, folder, None, HeadOptions())).folder


def find_model(model: Place, engine: EngineName | None = None) -> resolver.Model:
    return resolver.resolve(locate(model), engine)


def open_run(model: Place) -> Run:
    """Returns the run that a model was made from. It may be in the cache, so do not change it."""
    return resolver.find_run(locate(model))


def own_run(model: Place, workdir: Path, name: str | None = None) -> Run:
    """Returns a run that the caller may change.

    A run in the cache is first copied to `workdir`. Any other run is copied, beside the original,
    only if it is given a new `name`.
    """
    run = open_run(model)
    if not is_cached(run):
        return run.copied_to(run.workdir, name) if name else run
    folder = workdir / "runs" / run.manifest.name
    if not name and folder.exists() and not run.find_copy(workdir, run.manifest.name):
        raise HatekerasError(
            f"{os.fspath(model)} is first copied into runs/, where {folder} is another run. "
            "Use that one, or give the copy a name with --name."
        )
    return run.copied_to(workdir, name or run.manifest.name)


def download(address: str) -> Path:
    """Returns the folder of `hf://owner/name`, which is a packed run or a transformer."""
    from hatekeras.files import hugging_face as hub

    repository = address.removeprefix(_HUB)
    manifest = hub.cached(repository, packed.PACKED_MANIFEST)
    is_packed = manifest or (
        not hub.cached(repository, "config.json")
        and hub.size_of(repository, packed.PACKED_MANIFEST)
    )
    if is_packed:
        folder = Path(manifest or hub.download(repository, packed.PACKED_MANIFEST)).parent
        for name in packed.files_of(folder):
            if not (folder / name).exists():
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
