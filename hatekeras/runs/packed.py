"""Packs a run for sharing: a small folder of JSON and safetensors, with no code or texts."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import Field, TypeAdapter

from hatekeras.data.entries import dataset_names
from hatekeras.errors import HatekerasError
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.evaluation.results import Metrics
from hatekeras.files.atomic import checksum, put_in_place, staging_folder
from hatekeras.files.tables.table import DataOptions
from hatekeras.runs.exits import EXITS, Exits, read_exits, write_exits
from hatekeras.runs.manifests import FORMAT_VERSION, Findings, RunManifest, damaged
from hatekeras.runs.run import Run, check_name, find_by_id
from hatekeras.runtime import EngineName

Weights = Mapping[str, NDArray[np.float32]]

PACKED_MANIFEST, _WEIGHTS, ASSETS = "packed.json", "weights.safetensors", "assets.json"
# Each block of this many weights shares one scale.
_BLOCK = 64
_LEAST_QUANTISED = 4096
_SCALES = "/scales"
# An asset's name may not be a path, or unpacking could write outside the run's folder.
_ASSETS_FORMAT = TypeAdapter(dict[Annotated[str, Field(pattern=r"^\w[\w.]*$")], str])
_PRIVATE = "private data"


class PackedManifest(RunManifest):
    """The content of packed.json. Unlike run.json, it has the metrics and latest calibration."""

    metrics: dict[str, Metrics] = {}
    # The engine is chosen when the run is unpacked.
    engine: EngineName = Field("tensorflow", exclude=True)


def is_packed(folder: Path) -> bool:
    return (folder / PACKED_MANIFEST).is_file()


def files_of(folder: Path) -> list[str]:
    """Lists the files that a packed run needs beside its packed.json."""
    has_exits = PackedManifest.read(folder / PACKED_MANIFEST).exit_floors
    return [_WEIGHTS, ASSETS, EXITS] if has_exits else [_WEIGHTS, ASSETS]


def packed_manifest(run: Run, calibration: Calibration | None) -> PackedManifest:
    """Returns the manifest to share, without the owner's paths, file names or n-grams."""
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
    if not base:
        settings["training"]["lora_rank"] = 0
    is_public = set(manifest.data.sources) <= set(dataset_names())
    data = {
        "name": _public_name(manifest.data.name),
        "sources": manifest.data.sources if is_public else (),
        "options": DataOptions(),
    }
    changes = {
        "format_version": FORMAT_VERSION,
        "caveats": _public_caveats(manifest.caveats, manifest.data.name),
        "recipe": settings,
        "base": base,
        "data": manifest.data.model_copy(update=data),
        "teacher": manifest.teacher and manifest.teacher.model_copy(update={"path": ""}),
        "stand_ins": [each.model_copy(update={"reason": ""}) for each in manifest.stand_ins],
        "findings": Findings(),
        "calibration": calibration and _public_calibration(calibration),
        "metrics": {split: _public_metrics(each) for split, each in run.read_metrics().items()},
    }
    return PackedManifest.model_validate(vars(manifest) | changes)


def _public_name(name: str) -> str:
    """Replaces the user's file names in a name such as `mhs+comments` with "private data"."""
    parts = (part if part in dataset_names() else _PRIVATE for part in name.split("+"))
    return "+".join(dict.fromkeys(parts))


def _public_caveats(caveats: tuple[str, ...], data: str) -> tuple[str, ...]:
    private = [name for name in (data, *data.split("+")) if name != _public_name(name)]
    for name in private:
        caveats = tuple(each.replace(f"'{name}'", _public_name(name)) for each in caveats)
    return caveats


def _public_metrics(metrics: Metrics) -> Metrics:
    sources = {n: each for n, each in (metrics.per_source or {}).items() if n in dataset_names()}
    caveats = _public_caveats(metrics.caveats, metrics.data)
    changes = {"data": _public_name(metrics.data), "per_source": sources or None}
    return metrics.model_copy(update=changes | {"caveats": caveats})


def _public_calibration(calibration: Calibration) -> Calibration:
    # A user's data is named like "comments validation", and that first word is hidden. A ready
    # model's data has a longer description, which the pattern leaves alone.
    pattern = r"^[\w.+-]+(?=( train| validation| calibration| test)?(,|$))"
    data = re.sub(pattern, lambda match: _public_name(match[0]), calibration.data)
    others = calibration.others and tuple(map(_public_calibration, calibration.others))
    return calibration.model_copy(update={"data": data, "others": others, "engine": None})


def _without_folders(source: str | None) -> str | None:
    return Path(source).name if source and not source.startswith("hf://") else source


def write_packed(
    run: Run, manifest: PackedManifest, weights: Weights, card: str, workdir: Path
) -> Path:
    """Writes `workdir/packed/NAME`. A LoRA adapter is stored in float16, other weights in int8."""
    assets = {
        path.name: path.read_bytes().decode() for path in sorted(run.checked_assets().iterdir())
    }
    stored = (
        {name: value.astype(np.float16) for name, value in weights.items()}
        if manifest.base
        else quantise(weights, is_adapted=manifest.origin == "adapted")
    )
    with staging_folder(workdir / "packed") as staged:
        (staged / _WEIGHTS).write_bytes(safetensors.numpy.save(stored))
        if exits := run.read_exits():
            write_exits(exits, staged / EXITS, checksum(staged / _WEIGHTS))
        (staged / ASSETS).write_text(json.dumps(assets, ensure_ascii=False), encoding="utf-8")
        manifest.with_checksums(staged).write(staged / PACKED_MANIFEST)
        (staged / "README.md").write_text(card, encoding="utf-8")
        put_in_place(staged, folder := staged.with_name(manifest.name))
    return folder


def add_exits(folder: Path, exits: Exits, floors: dict[str, float]) -> None:
    """Gives a packed run early exits, in place of any that it has."""
    manifest = PackedManifest.read(folder / PACKED_MANIFEST)
    write_exits(exits, folder / EXITS, manifest.checksums[_WEIGHTS])
    checksums = manifest.checksums | {EXITS: checksum(folder / EXITS)}
    changes = {"exit_floors": floors, "checksums": checksums}
    manifest.model_copy(update=changes).write(folder / PACKED_MANIFEST)


def digest_of(folder: Path) -> str:
    return hashlib.sha256((folder / PACKED_MANIFEST).read_bytes()).hexdigest()[:32]


def unpacked_manifest(folder: Path) -> RunManifest:
    """Returns the run.json of the run that a packed one unpacks to."""
    packed = PackedManifest.read(folder / PACKED_MANIFEST)
    check_name(packed.name)
    recipe, base = packed.recipe, packed.base
    if not recipe or str(recipe.encoder.type).startswith("hub_") or (base and not base.revision):
        raise damaged(folder, ValueError("it names something that a packed run cannot hold"))
    own = {name: getattr(packed, name) for name in RunManifest.model_fields}
    # A packed run does not record its engine, so changing this rule would change its scores.
    engine = "onnx" if recipe.head.type == "pooled" and not packed.onnx_obstacle else "tensorflow"
    return RunManifest(**own | {"run_id": digest_of(folder), "engine": engine})


def unpack(folder: Path, workdir: Path) -> Run:
    """Writes a packed run out as an ordinary one, with no predictions."""
    manifest, packed = unpacked_manifest(folder), PackedManifest.read(folder / PACKED_MANIFEST)
    try:
        weights = dequantise(safetensors.numpy.load_file(packed.checked(folder, _WEIGHTS)))
        assets = _ASSETS_FORMAT.validate_json(packed.checked(folder, ASSETS).read_bytes())
    except (safetensors.SafetensorError, TypeError, ValueError) as error:
        raise damaged(folder, error) from error
    exits = None
    if packed.exit_floors:
        exits = read_exits(packed.checked(folder, EXITS), packed.checksums[_WEIGHTS])
    # A packed run leaves out the hashes of its training texts for privacy. They are recovered from
    # the original run, if that is still in the same workdir.
    beside = (folder.resolve().parent.parent / "runs").glob(f"{packed.name}*")
    original = find_by_id(beside, packed.run_id)
    with staging_folder(workdir) as staged:
        for name, content in assets.items():
            (staged / name).write_bytes(content.encode())
        return Run.write(
            workdir,
            manifest,
            assets=staged,
            weights=weights,
            exits=exits,
            metrics=packed.metrics,
            learnt_from=original.read_learnt_from() if original else np.array([], np.uint64),
        )


def quantise(weights: Weights, *, is_adapted: bool = False) -> dict[str, NDArray[np.generic]]:
    """Stores each large weight as 8-bit integers, with one scale for each block of them.

    A fine-tuned model (`is_adapted`) may have started from weights that were quantised in this way.
    Rounding to the nearest step would then undo every small update, so it uses stochastic rounding,
    which keeps the updates on average.
    """
    rng = np.random.default_rng(0)
    stored: dict[str, NDArray[np.generic]] = dict(weights)
    for name, value in weights.items():
        if value.size >= _LEAST_QUANTISED:
            blocks = np.pad(value.ravel(), (0, -value.size % _BLOCK)).reshape(-1, _BLOCK)
            scales = np.maximum(np.abs(blocks).max(axis=1) / 127, 2**-14).astype(np.float16)
            dither = rng.random(blocks.shape, np.float32) - 0.5 if is_adapted else 0
            steps = np.clip(np.rint(blocks / scales[:, None] + dither), -127, 127).astype(np.int8)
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
