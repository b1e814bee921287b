"""A run's folder: everything that training gave."""

import hashlib
import json
import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from hatekeras.data.duplicates import digest
from hatekeras.errors import HatekerasError, suggest
from hatekeras.runs.manifests import RunManifest, damaged
from hatekeras.storage import flush_folder, rename_if_free, staging_folder

if TYPE_CHECKING:
    from hatekeras.evaluation.predictions import Predictions

logger = logging.getLogger(__name__)

RUN_MANIFEST = "run.json"
_ASSETS = "assets/"
_WEIGHTS = "weights.safetensors"
_LEARNT_FROM = "learnt_from.bin"


def check_name(name: str) -> None:
    """Refuses a name that would not do as one folder and as a model's name in a URL."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise HatekerasError(
            f"{name!r} cannot name a run. Pass --name with up to 100 letters, digits, '_', '-' "
            "and '.', starting with a letter or a digit."
        )


def is_run(folder: Path) -> bool:
    return (folder / RUN_MANIFEST).is_file()


def missing_folder(folder: Path, remedy: str) -> HatekerasError:
    """Returns the error for a mistyped path, with the nearest folder that does exist."""
    siblings = [str(path) for path in folder.parent.glob("[!.]*/")]
    if Path("runs", folder.name, RUN_MANIFEST).is_file():
        siblings, remedy = [], f"Did you mean 'runs/{folder.name}'?"
    return HatekerasError(f"There is no folder {folder}. {suggest(str(folder), siblings, remedy)}")


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: RunManifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        remedy = "Give a folder that 'hatekeras train' wrote, such as runs/NAME."
        if not folder.exists():
            raise missing_folder(folder, remedy)
        if not is_run(folder):
            raise HatekerasError(f"{folder} is not a run: it has no {RUN_MANIFEST}. {remedy}")
        manifest = RunManifest.read(folder / RUN_MANIFEST)
        check_name(manifest.name)
        return cls(folder, manifest)

    @classmethod
    def write(
        cls,
        workdir: Path,
        manifest: RunManifest,
        *,
        assets: Mapping[str, str],
        weights: dict[str, NDArray[np.float32]],
        predictions: Iterable["Predictions"],
        metrics: Mapping[str, Any],
        learnt_from: Iterable[str],
    ) -> Self:
        """Writes `workdir/runs/NAME` in one step. An earlier run there becomes `NAME@1`."""
        folder = workdir / "runs" / manifest.name
        files = {f"{_ASSETS}{name}": content.encode() for name, content in assets.items()}
        files[_WEIGHTS] = safetensors.numpy.save(weights)
        files[_LEARNT_FROM] = np.unique(_hashes(learnt_from)).tobytes()
        checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        manifest = manifest.model_copy(update={"checksums": checksums})
        with staging_folder(folder.parent) as staged:
            manifest.write(staged / RUN_MANIFEST)
            (staged / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n")
            (staged / _ASSETS).mkdir()
            for name, content in files.items():
                (staged / name).write_bytes(content)
            (staged / "predictions").mkdir()
            for split in predictions:
                split.write_csv(staged / "predictions" / f"{split.role}.csv")
            flush_folder(staged)
            while not rename_if_free(staged, folder):
                _set_aside(folder)
        return cls(folder, manifest)

    @property
    def workdir(self) -> Path:
        """The folder that holds `runs/`, or the current one for a run that was moved out."""
        folder = self.folder if self.folder.parent.name == "runs" else self.folder.resolve()
        return folder.parent.parent if folder.parent.name == "runs" else Path()

    def read_assets(self) -> dict[str, str]:
        names = (name for name in self.manifest.checksums if name.startswith(_ASSETS))
        return {name.removeprefix(_ASSETS): self._read(name).decode() for name in names}

    def read_weights(self) -> dict[str, NDArray[np.float32]]:
        return safetensors.numpy.load(self._read(_WEIGHTS))

    def has_learnt_from(self, duplicate_keys: Iterable[str]) -> NDArray[np.bool_]:
        """Says of each text, given by its duplicate key, whether it was a training text."""
        return np.isin(_hashes(duplicate_keys), np.frombuffer(self._read(_LEARNT_FROM), "<u8"))

    def _read(self, name: str) -> bytes:
        # A vocabulary that is cut short still loads, and would change the scores in silence.
        try:
            content = (self.folder / name).read_bytes()
            if hashlib.sha256(content).hexdigest() != self.manifest.checksums.get(name):
                raise ValueError(f"its checksum is not the one in {RUN_MANIFEST}")
        except (OSError, ValueError) as error:
            raise damaged(self.folder / name, error) from error
        return content


def _hashes(keys: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([int(digest(key)[:16], 16) for key in keys], "<u8")


def _set_aside(folder: Path) -> None:
    numbers = [path.name.rpartition("@")[2] for path in folder.parent.glob(f"{folder.name}@*")]
    number = 1 + max(map(int, filter(str.isdecimal, numbers)), default=0)
    kept = folder.rename(folder.with_name(f"{folder.name}@{number}"))
    logger.info("The earlier run is kept as %s", kept)
