"""Reads and writes a run's folder, which contains everything that training produced."""

import json
import logging
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import TypeAdapter

from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import digest, duplicate_key, key_hashes
from hatekeras.errors import HatekerasError, suggest
from hatekeras.evaluation.audit.results import Audit
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.evaluation.predictions import Predictions
from hatekeras.evaluation.results import Metrics
from hatekeras.files.atomic import (
    checksum,
    copy_folder,
    make_private,
    put_in_place,
    replacing_file,
    staging_folder,
)
from hatekeras.recipes.schema import Recipe
from hatekeras.runs.exits import EXITS, Exits, read_exits, write_exits
from hatekeras.runs.manifests import FORMAT_VERSION, RunManifest, damaged, read_stored
from hatekeras.runs.ready import ready_models

logger = logging.getLogger(__name__)

RUN_MANIFEST = "run.json"
_ASSETS = "assets/"
_WEIGHTS = "weights.safetensors"
_LEARNT_FROM = "learnt_from.bin"
_MISTAKES = "mistakes.json"
_NO_TEXTS = np.array([], np.uint64)
_METRICS = TypeAdapter(dict[str, Metrics])


def check_name(name: str) -> None:
    """Raises unless `name` is valid both as a folder's name and as a model's name in a URL."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise HatekerasError(
            f"{name!r} cannot name a run. Pass --name with up to 100 letters, digits, '_', '-' "
            "and '.', starting with a letter or a digit."
        )


def default_name(model: str, data: str) -> str:
    return f"{model}-{data}".replace("+", "-")[:100]


def is_run(folder: Path) -> bool:
    return (folder / RUN_MANIFEST).is_file()


def missing_folder(folder: Path, remedy: str) -> HatekerasError:
    """Returns the error for a mistyped path, with the nearest folder that does exist."""
    if folder.name and folder.with_name(f".{folder.name}.unfinished").is_dir():
        return HatekerasError(f"{folder} has not finished training. If it stopped, add --resume.")
    siblings = [*map(str, folder.parent.glob("[!.]*/")), *ready_models()]
    if Path("runs", folder.name, RUN_MANIFEST).is_file():
        siblings, remedy = [], f"Did you mean 'runs/{folder.name}'?"
    return HatekerasError(f"There is no folder {folder}. {suggest(str(folder), siblings, remedy)}")


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: RunManifest
    # A run that stores no predictions can be given freshly computed ones here, by split.
    scored: Mapping[str, Predictions] = field(default_factory=dict)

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
        assets: Path | None,
        weights: dict[str, NDArray[np.float32]],
        metrics: dict[str, Metrics],
        predictions: Iterable[Predictions] = (),
        learnt_from: NDArray[np.uint64] = _NO_TEXTS,
        mistakes: Mapping[str, str] | None = None,
        events: Path | None = None,
        exits: Exits | None = None,
    ) -> Self:
        """Writes `workdir/runs/NAME` atomically. An earlier run there is renamed `NAME@1`."""
        folder = workdir / "runs" / manifest.name
        with staging_folder(folder.parent) as staged:
            if assets:
                copy_folder(assets, staged / _ASSETS, 0o700)
                make_private(staged / _ASSETS)
            (staged / _WEIGHTS).write_bytes(safetensors.numpy.save(weights))
            if exits:
                write_exits(exits, staged / EXITS, checksum(staged / _WEIGHTS))
            (staged / _LEARNT_FROM).write_bytes(np.unique(learnt_from).tobytes())
            (staged / "predictions").mkdir()
            for each in predictions:
                each.write_csv(staged / _predictions_file(each.split))
            manifest = manifest.with_checksums(staged)
            manifest.write(staged / RUN_MANIFEST)
            (staged / "metrics.json").write_bytes(_METRICS.dump_json(metrics, indent=2))
            (staged / _MISTAKES).touch(0o600)
            (staged / _MISTAKES).write_text(json.dumps(mistakes or {}, indent=2) + "\n")
            if events and events.is_dir():
                copy_folder(events, staged / events.name)
            put_in_place(staged, folder)
        return cls(folder, manifest)

    def find_copy(self, workdir: Path, name: str) -> "Run | None":
        return find_by_id([workdir / "runs" / name], self._id_of_copy(name))

    def copied_to(self, workdir: Path, name: str) -> "Run":
        """Copies this run to `workdir/runs/NAME`, unless it is there already, and opens that."""
        check_name(name)
        if found := self.find_copy(workdir, name):
            return found
        with staging_folder(workdir / "runs") as staged:
            shutil.copytree(self.folder, staged, dirs_exist_ok=True)
            if name != self.manifest.name:
                renamed = {"name": name, "run_id": self._id_of_copy(name)}
                self.manifest.model_copy(update=renamed).write(staged / RUN_MANIFEST)
            put_in_place(staged, folder := staged.with_name(name))
        return self.open(folder)

    def _id_of_copy(self, name: str) -> str:
        own = self.manifest
        return own.run_id if name == own.name else digest(f"{own.run_id} {name}")[:32]

    @property
    def workdir(self) -> Path:
        """The folder that contains `runs/`, or the current folder if the run is not in `runs/`."""
        folder = self.folder if self.folder.parent.name == "runs" else self.folder.resolve()
        return folder.parent.parent if folder.parent.name == "runs" else Path()

    @property
    def is_archived(self) -> bool:
        """Whether a later run of the same name has moved this one to `NAME@<number>`."""
        return bool(re.fullmatch(r".+@\d+", self.folder.resolve().name))

    @property
    def manifest_path(self) -> Path:
        return self.folder / RUN_MANIFEST

    @property
    def recipe(self) -> Recipe:
        if self.manifest.recipe is None:
            raise HatekerasError(f"{self.folder} is an ensemble. Give one of its members.")
        return self.manifest.recipe

    def checked_assets(self) -> Path:
        for name in self.manifest.checksums:
            if name.startswith(_ASSETS):
                self._checked(name)
        return self.folder / _ASSETS

    def checked_weights(self) -> Path:
        return self._checked(_WEIGHTS)

    def read_weights(self) -> dict[str, NDArray[np.float32]]:
        return safetensors.numpy.load_file(self.checked_weights())

    def read_exits(self) -> Exits:
        """Returns the early exits, of which most runs have none."""
        if not self.manifest.exit_floors:
            return {}
        return read_exits(self._checked(EXITS), self.manifest.checksums[_WEIGHTS])

    @property
    def is_measured(self) -> bool:
        """Whether it has its own held-out predictions. An imported or a packed run has none."""
        return self.has_predictions("validation")

    def has_predictions(self, split: str) -> bool:
        return split in self.scored or _predictions_file(split) in self.manifest.checksums

    def read_predictions(self, split: str) -> Predictions:
        if split in self.scored:
            return self.scored[split]
        content = self._checked(_predictions_file(split)).read_bytes().decode()
        predictions = Predictions.from_csv(
            content, self.manifest.task, split, self.manifest.data.is_coarse
        )
        return replace(predictions, threshold=self.manifest.threshold)

    def read_learnt_from(self) -> NDArray[np.uint64]:
        """Returns the `key_hashes` of the training texts."""
        return np.fromfile(self._checked(_LEARNT_FROM), "<u8")

    def read_metrics(self) -> dict[str, Metrics]:
        try:
            return _METRICS.validate_json((self.folder / "metrics.json").read_bytes())
        except (OSError, ValueError) as error:
            raise damaged(self.folder / "metrics.json", error) from error

    def add(self, record: Audit | Calibration) -> None:
        """Stores the latest audit or calibration beside run.json, which never changes."""
        name = "audit.json" if isinstance(record, Audit) else "calibration.json"
        # An audit quotes some of its cases, which may be the user's own texts.
        with replacing_file(self.folder / name, private=isinstance(record, Audit)) as file:
            json.dump({"format_version": FORMAT_VERSION, **record.model_dump()}, file, indent=2)

    def read_audit(self) -> Audit | None:
        path = self.folder / "audit.json"
        return read_stored(path, Audit.model_validate) if path.exists() else None

    def read_calibration(self) -> Calibration | None:
        if (path := self.folder / "calibration.json").exists():
            return read_stored(path, Calibration.model_validate)
        return self.manifest.calibration

    def has_learnt(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        """Returns whether the model was trained on each text, or on a duplicate of it."""
        return np.isin(key_hashes(map(duplicate_key, texts)), self.read_learnt_from())

    def warn_if_it_may_have_learnt(self, rows: Corpus) -> None:
        """Warns that `rows` may overlap a packed run's private training data, which is unknown."""
        data = self.manifest.data
        is_unknown = data.rows and not data.sources and not self.read_learnt_from().size
        if is_unknown and rows.unsplit_sources and not self.is_trained_on(rows):
            logger.warning(
                "A packed run does not record the texts that it learnt from. If any are among "
                "these rows, it will look better here than it is."
            )

    def is_trained_on(self, corpus: Corpus) -> bool:
        """Whether `corpus` has this run's rows and splits, whatever its files are called now."""
        data = self.manifest.data
        return data.fingerprint in (corpus.fingerprint(), corpus.renamed(data.name).fingerprint())

    def read_mistakes(self) -> dict[str, str]:
        """Returns the worst misclassified validation texts by id, if the user kept that file."""
        try:
            return dict(json.loads((self.folder / _MISTAKES).read_bytes()))
        except (OSError, TypeError, ValueError):
            return {}

    def check_files(self) -> None:
        for name in self.manifest.checksums:
            self._checked(name)

    def _checked(self, name: str) -> Path:
        return self.manifest.checked(self.folder, name)


def find_by_id(folders: Iterable[Path], run_id: str) -> Run | None:
    """Returns the run with `run_id` among `folders`, which need not all be runs."""
    for folder in folders:
        with suppress(HatekerasError):
            if (run := Run.open(folder)).manifest.run_id == run_id:
                return run
    return None


def _predictions_file(split: str) -> str:
    return f"predictions/{split}.csv"
