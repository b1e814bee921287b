"""The record that `pretrain` leaves in each folder that it makes."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field

from hatekeras.errors import HatekerasError, UnavailableError
from hatekeras.records import Displayable, Record
from hatekeras.sections import Section, notes

Kind = Literal["word2vec", "names", "hashtags", "bert", "emoji", "elmo"]

PARTS_FOLDER = "pretrained"
RECORD = "pretraining.json"


class PartRecord(Displayable, Record):
    """The content of pretraining.json. `identity` has every input that affects the result."""

    folder: Path = Field(exclude=True)
    format_version: Literal[1] = 1
    kind: Kind
    identity: dict[str, Any]
    caveats: tuple[str, ...] = ()
    metrics: dict[str, float] = Field({}, alias="figures")
    history: tuple[dict[str, float | int], ...] = ()

    def sections(self) -> Iterator[Section]:
        rows = [[name.replace("_", " "), f"{value:.4f}"] for name, value in self.metrics.items()]
        yield Section("", ["held out", ""], rows)
        yield from notes(self.caveats)
        yield Section(f"Folder: {self.folder}")


def read_record(folder: Path) -> PartRecord | None:
    if not (folder / RECORD).is_file():
        return None
    try:
        return PartRecord(folder=folder, **json.loads((folder / RECORD).read_bytes()))
    except (TypeError, ValueError) as error:
        raise HatekerasError(
            f"{folder / RECORD} is damaged, or comes from a later release. Upgrade hatekeras, or "
            "make the folder again with 'hatekeras pretrain'."
        ) from error


def locate(source: str, workdir: Path) -> str:
    """Resolves `pretrained/NAME`, in the workdir first. Raises with a remedy if it is missing."""
    parent, _, name = source.partition("/")
    if parent != PARTS_FOLDER or not name:
        return source
    if (workdir / source).exists():
        return str(workdir / source)
    kind = next((kind for kind in get_args(Kind) if name.startswith(kind)), None)
    if kind and not Path(source).exists():
        flags = {"hashtags": " --data NAME|FILE"}.get(kind, "")
        if name != kind:
            flags += f" --name {name}"
        if workdir != Path():
            flags += f" --workdir {workdir}"
        raise UnavailableError(
            f"{workdir / source} is missing. Make it with "
            f"'hatekeras pretrain {kind} --corpus FILE{flags}'."
        )
    return source
