"""Finds a model on the disk, and chooses the engine that scores it. All commands use this module.

A model's folder is a run (the result of training), an export (a SavedModel or ONNX graph made from
a run), or a packed run (a run in a compact form for sharing, such as each ready model).
"""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from hatekeras.errors import HatekerasError, suggest
from hatekeras.runs import packed
from hatekeras.runs.cache import cached_run, is_cached
from hatekeras.runs.exports import MANIFEST_PATH, Export, newest_export_of, versions
from hatekeras.runs.manifests import Manifest, RunManifest
from hatekeras.runs.ready import ready_models
from hatekeras.runs.rollout import standing_manifest
from hatekeras.runs.run import RUN_MANIFEST, Run, is_run, missing_folder
from hatekeras.runtime import EngineName

_KINDS = (
    "Give a ready model such as moderator, a run (runs/NAME), an export (saved_models/NAME), "
    "a packed run or hf://owner/name."
)


@dataclass(frozen=True)
class Model:
    """A model that was found on the disk but is not loaded yet. `manifest.engine` is its engine.

    Attributes:
        folder: One version of an export, a packed run, or a run that has no export.
        export: The export that the engine runs, or None if one must first be built from the run.
        is_shared: Whether the model is a packed run or an imported one in the cache, and not the
            user's own run. An export that is built from it goes into the cache.
    """

    folder: Path
    manifest: Manifest
    export: Export | None = None
    is_shared: bool = False

    @property
    def version(self) -> int:
        return int(self.folder.name) if self.folder.name.isdecimal() else 1

    def find_run(self) -> Run | None:
        return _run_in(self.folder)

    def require_servable(self) -> None:
        """Refuses to serve a run with no export, as only exports pass `runs/rollout.py`."""
        if is_run(self.folder) and not self.is_shared:
            raise HatekerasError(
                f"{self.folder} has no export. Run 'hatekeras export {self.folder}' first."
            )


def folder_of(name: str) -> Path:
    """Returns the folder for a path or a ready model's name. If `name` is both, the path wins."""
    folder = Path(name).expanduser()
    return folder if os.path.lexists(folder) else ready_models().get(name, folder)


def resolve(folder: Path, engine: EngineName | None = None) -> Model:
    """Finds the model in `folder`. `engine` overrides the engine that its manifest names."""
    names = get_args(EngineName)
    if engine is not None and engine not in names:
        raise HatekerasError(f"There is no engine {engine!r}. {suggest(str(engine), names)}")
    model = _find(folder)
    engine, export = engine or model.manifest.engine, model.export
    if export and export.is_onnx and engine == "tensorflow":
        raise HatekerasError(
            f"{export.folder} is an ONNX export, which TensorFlow cannot run. Name its run or "
            "its SavedModel, or leave --engine out."
        )
    if engine == "onnx":
        export = export.for_onnx() if export else None
        # With no ONNX export, one must be built from the run, so check now that this is possible.
        # A shared model that names this engine is known to suit it, and need not be unpacked yet.
        if not export and not (model.is_shared and model.manifest.engine == "onnx"):
            require_onnx(find_run(model.folder).manifest)
    # Paths are made absolute, because the working directory may change before the engine loads.
    if export:
        export = replace(export, folder=export.folder.absolute())
    manifest = model.manifest.model_copy(update={"engine": engine})
    return Model(model.folder.absolute(), manifest, export, model.is_shared)


def find_run(folder: Path) -> Run:
    """Returns the run that a model came from. A packed run is first unpacked into the cache."""
    if run := _run_in(folder):
        return run
    raise HatekerasError(
        f"This needs the run that {folder} was exported from, which is not in runs/ of the same "
        "workdir. Name the run."
    )


def require_onnx(manifest: RunManifest) -> None:
    if obstacle := manifest.onnx_obstacle:
        raise HatekerasError(
            f"The ONNX engine runs one transformer with a softmax or sigmoid output, and "
            f"{manifest.name} {obstacle}. Use the TensorFlow engine, or make a student with "
            "'hatekeras distill'."
        )


def _find(folder: Path) -> Model:
    if packed.is_packed(folder):
        manifest = packed.unpacked_manifest(folder)
        return Model(folder, manifest.for_export(manifest.calibration), is_shared=True)
    if not is_run(folder):
        export = _export_in(folder)
        return Model(export.folder, export.manifest, export)
    run = Run.open(folder)
    if newest := newest_export_of(run):
        return Model(newest.folder, newest.manifest, newest)
    return Model(folder, standing_manifest(run), is_shared=is_cached(run))


def _run_in(folder: Path) -> Run | None:
    if packed.is_packed(folder):
        return cached_run(packed.digest_of(folder), lambda to: packed.unpack(folder, to))
    return Run.open(folder) if is_run(folder) else _export_in(folder).find_run()


def _export_in(folder: Path) -> Export:
    """Opens an export's newest version, or raises an error that says what the folder contains."""
    if not folder.exists():
        raise missing_folder(folder, _KINDS)
    newest = (versions(folder) or [folder])[-1]
    if (newest / MANIFEST_PATH).is_file():
        return Export.open(newest)
    if newest != folder or (folder / "saved_model.pb").is_file():
        raise HatekerasError(
            f"{newest} has no {MANIFEST_PATH}, so it is not a whole hatekeras export. "
            "Copy all of it, delete it, or make a new version with 'hatekeras export RUN'."
        )
    if any(folder.glob("model*.safetensors")):
        raise HatekerasError(
            f"{folder} is in Hugging Face's layout. Run 'hatekeras import {folder}'."
        )
    # The user may have named a parent such as runs/, so the error lists the models inside it.
    # Unlike `is_file`, `glob` skips an unreadable folder without raising.
    found = [path.parent for path in folder.glob(f"*/{RUN_MANIFEST}")]
    found += (path.parents[2] for path in folder.glob(f"*/*/{MANIFEST_PATH}"))
    inside = ", ".join(sorted(set(map(str, found)))[:10])
    hint = f"It holds these: {inside}." if inside else _KINDS
    raise HatekerasError(f"{folder} is not a model. {hint}")
