"""Finds and publishes exports: SavedModels in TF Serving's layout, and `onnx/NAME/`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hatekeras.errors import HatekerasError
from hatekeras.files.atomic import flush_folder, rename_if_free
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.run import Run, find_by_id

MANIFEST_PATH = Path("assets.extra/hatekeras.json")
ONNX_GRAPH, ONNX_TOKENIZER = "model.onnx", "tokenizer.json"
# If a model's engine is ONNX, its SavedModel also contains an ONNX export. TF Serving ignores it.
INNER_ONNX = Path("assets.extra/onnx")
_WITHDRAWN = "withdrawn-"


@dataclass(frozen=True)
class Export:
    """One version of an exported model."""

    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        manifest = Manifest.read(folder / MANIFEST_PATH)
        engine = "onnx" if ONNX_GRAPH in manifest.checksums else manifest.engine
        return cls(folder, manifest.model_copy(update={"engine": engine}))

    @property
    def is_onnx(self) -> bool:
        return ONNX_GRAPH in self.manifest.checksums

    def for_onnx(self) -> "Export | None":
        """Returns this export if it is ONNX, or else the ONNX export inside it, if any."""
        inner = self.folder / INNER_ONNX
        return self if self.is_onnx else self.open(inner) if inner.exists() else None

    def check_files(self) -> None:
        for name in self.manifest.checksums:
            self.manifest.checked(self.folder, name)

    def find_run(self) -> Run | None:
        """Returns the run that was exported, if it is still in `runs/` of the same workdir."""
        base = self.folder.resolve() if self.is_onnx else self.folder.resolve().parent
        return find_by_id((base.parent.parent / "runs").glob("*/"), self.manifest.run_id)


def base_folder(workdir: Path, name: str) -> Path:
    return workdir / "saved_models" / name


def onnx_folder(workdir: Path, name: str) -> Path:
    return workdir / "onnx" / name


def versions(base: Path) -> list[Path]:
    """Lists an export's versions, oldest first."""
    numbered = (path for path in base.glob("*/") if path.name.isascii() and path.name.isdecimal())
    return sorted(numbered, key=lambda path: int(path.name))


def publish(staged: Path) -> Path:
    """Makes a staged folder the next version by one rename, since a server may be watching."""
    flush_folder(staged)
    # Withdrawn versions count too, so that a version number is never reused for another model.
    names = (path.name.removeprefix(_WITHDRAWN) for path in staged.parent.glob("*/"))
    number = 1 + max((int(name) for name in names if name.isdecimal()), default=0)
    while not rename_if_free(staged, staged.with_name(str(number))):
        number += 1
    return staged.with_name(str(number))


def newest_export_of(run: Run) -> Export | None:
    """Returns the run's newest export. A damaged later version raises, as it may be the run's."""
    for folder in reversed(versions(base_folder(run.workdir, run.manifest.name))):
        # The newest version may come from a later run of the same name.
        if (export := Export.open(folder)).manifest.run_id == run.manifest.run_id:
            return export
    return None


def readable(folders: Iterable[Path]) -> Iterator[Export]:
    """Opens each folder as an export, skipping any whose manifest cannot be read."""
    for folder in folders:
        with suppress(HatekerasError):
            yield Export.open(folder)


def withdrawn(base: Path) -> list[Path]:
    """Lists the versions that were rolled back by renaming them to `withdrawn-NUMBER`."""
    return list(base.glob(f"{_WITHDRAWN}*/"))
