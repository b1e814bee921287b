"""A run as one small folder of JSON and safetensors, which holds no code and no training text."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from hatekeras.data.entries import dataset_names
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.policy import Calibration
from hatekeras.evaluation.metrics import Metrics
from hatekeras.files.atomic import put_in_place, staging_folder
from hatekeras.files.tables.table import DataOptions
from hatekeras.runs.manifests import Findings, RunManifest, damaged
from hatekeras.runs.run import Run, check_name, find_by_id

Weights = Mapping[str, NDArray[np.float32]]

PACKED_MANIFEST, _WEIGHTS, _ASSETS = "packed.json", "weights.safetensors", "assets.json"
FILES = (PACKED_MANIFEST, _WEIGHTS, _ASSETS)
# Each block of this many weights shares one scale.
_BLOCK = 64
_LEAST_QUANTISED = 4096
_SCALES = "/scales"


class PackedManifest(RunManifest):
    """The content of packed.json. Unlike run.json, it holds the calibration and the metrics."""

    metrics: dict[str, Metrics] = {}


def is_packed(folder: Path) -> bool:
    return (folder / PACKED_MANIFEST).is_file()


def packed_manifest(run: Run, calibration: Calibration | None) -> PackedManifest:
    """Leaves out whatever speaks of the owner's machine or texts."""
    manifest, recipe, base = run.manifest, run.recipe, run.manifest.adapter_base
    if recipe.encoder.type in ("hub_bert", "hub_elmo"):
        raise HatekerasError(
            f"{run.folder} holds a TF Hub module, which is code, so it cannot be packed. Share its "
            "export, or pack a student from 'hatekeras distill'."
        )
    base = base if base and base.revision else None
    settings = recipe.model_dump()
    for section, key in (("encoder", "source"), ("encoder", "preprocessor"), ("features", "names")):
        settings[section][key] = _without_folders(settings[section][key])
    settings["encoder"]["default_sources"] = settings["data"]["default_sources"] = ()
    settings["training"]["lora_rank"] *= bool(base)
    is_public = set(manifest.data.sources) <= set(dataset_names())
    data = {"sources": manifest.data.sources if is_public else (), "options": DataOptions()}
    changes = {
        "recipe": settings,
        "base": base,
        "data": manifest.data.model_copy(update=data),
        "teacher": manifest.teacher and manifest.teacher.model_copy(update={"path": ""}),
        "stand_ins": [each.model_copy(update={"reason": ""}) for each in manifest.stand_ins],
        "findings": Findings(),
        "calibration": calibration,
        "metrics": run.read_metrics(),
    }
    return PackedManifest.model_validate(vars(manifest) | changes)


def _without_folders(source: str | None) -> str | None:
    return Path(source).name if source and not source.startswith("hf://") else source


def write_packed(
    run: Run, manifest: PackedManifest, weights: Weights, card: str, workdir: Path
) -> Path:
    """Writes `workdir/packed/NAME`: an adapter in 16 bits, or any other weights in 8."""
    assets = {
        path.name: path.read_bytes().decode() for path in sorted(run.checked_assets().iterdir())
    }
    stored = (
        {name: value.astype(np.float16) for name, value in weights.items()}
        if manifest.base
        else quantise(weights)
    )
    with staging_folder(workdir / "packed") as staged:
        (staged / _WEIGHTS).write_bytes(safetensors.numpy.save(stored))
        (staged / _ASSETS).write_text(json.dumps(assets, ensure_ascii=False), encoding="utf-8")
        manifest.with_checksums(staged).write(staged / PACKED_MANIFEST)
        (staged / "README.md").write_text(card, encoding="utf-8")
        put_in_place(staged, folder := staged.with_name(manifest.name))
    return folder


def digest_of(folder: Path) -> str:
    return hashlib.sha256((folder / PACKED_MANIFEST).read_bytes()).hexdigest()[:32]


def unpack(folder: Path, workdir: Path) -> Run:
    """Writes a packed run out as an ordinary one, with no predictions."""
    packed = PackedManifest.read(folder / PACKED_MANIFEST)
    check_name(packed.name)
    try:
        weights = dequantise(safetensors.numpy.load_file(packed.checked(folder, _WEIGHTS)))
        assets = json.loads(packed.checked(folder, _ASSETS).read_bytes())
        if not all(re.fullmatch(r"\w[\w.]*", name) for name in assets):
            raise ValueError("an asset's name is a path")
        recipe, base = packed.recipe, packed.base
        if (
            not recipe
            or str(recipe.encoder.type).startswith("hub_")
            or (base and not base.revision)
        ):
            raise ValueError("it names something that a packed run cannot hold")
    except (safetensors.SafetensorError, TypeError, ValueError) as error:
        raise damaged(folder, error) from error
    own = {name: getattr(packed, name) for name in RunManifest.model_fields}
    manifest = RunManifest(**own | {"run_id": digest_of(folder), "calibration": None})
    # Hashes of texts are not for sharing, so only the run that was packed can tell them.
    beside = (folder.resolve().parent.parent / "runs").glob(f"{packed.name}*")
    original = find_by_id(beside, packed.run_id)
    with staging_folder(workdir) as staged:
        for name, content in assets.items():
            (staged / name).write_bytes(content.encode())
        run = Run.write(
            workdir,
            manifest,
            assets=staged,
            weights=weights,
            metrics=packed.metrics,
            learnt_from=original.read_learnt_from() if original else np.array([], np.uint64),
        )
    if packed.calibration:
        run.add(packed.calibration)
    return run


def quantise(weights: Weights) -> dict[str, NDArray[np.generic]]:
    """Stores each large weight as 8-bit integers, beside a scale for each block of them."""
    stored: dict[str, NDArray[np.generic]] = dict(weights)
    for name, value in weights.items():
        if value.size >= _LEAST_QUANTISED:
            blocks = np.pad(value.ravel(), (0, -value.size % _BLOCK)).reshape(-1, _BLOCK)
            scales = np.maximum(np.abs(blocks).max(axis=1) / 127, 2**-14).astype(np.float16)
            steps = np.clip(np.rint(blocks / scales[:, None]), -127, 127).astype(np.int8)
            stored[name] = steps.ravel()[: value.size].reshape(value.shape)
            stored[name + _SCALES] = scales
    return stored


def dequantise(stored: Mapping[str, NDArray[np.generic]]) -> dict[str, NDArray[np.float32]]:
    weights = {n: v.astype(np.float32) for n, v in stored.items() if not n.endswith(_SCALES)}
    for name, value in weights.items():
        if name + _SCALES in stored:
            scales = np.repeat(stored[name + _SCALES].astype(np.float32), _BLOCK)
            value *= scales[: value.size].reshape(value.shape)
    return weights
