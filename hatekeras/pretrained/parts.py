"""The record that `pretrain` leaves in each folder that it makes."""

from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError

from hatekeras.errors import HatekerasError, UnavailableError

Kind = Literal["word2vec", "names", "hashtags", "bert", "emoji", "elmo"]

PARTS_FOLDER = "pretrained"
RECORD = "pretraining.json"


class PartRecord(BaseModel):
    """pretraining.json. `identity` is all that decided the result."""

    format_version: Literal[1] = 1
    kind: Kind
    identity: dict[str, Any]
    caveats: tuple[str, ...] = ()
    figures: dict[str, float] = {}
    history: tuple[dict[str, float | int], ...] = ()


def read_record(folder: Path) -> PartRecord | None:
    if not (folder / RECORD).is_file():
        return None
    try:
        return PartRecord.model_validate_json((folder / RECORD).read_bytes())
    except ValidationError as error:
        raise HatekerasError(
            f"{folder / RECORD} is damaged, or comes from a later release. Upgrade hatekeras, or "
            "make the folder again with 'hatekeras pretrain'."
        ) from error


def locate(source: str, workdir: Path) -> str:
    """Looks for `pretrained/NAME` in the workdir first, and says how to make one that is absent."""
    parent, _, name = source.partition("/")
    if parent != PARTS_FOLDER or not name:
        return source
    if (workdir / source).exists():
        return str(workdir / source)
    kind = next((kind for kind in get_args(Kind) if name.startswith(kind)), None)
    if kind and not Path(source).exists():
        flags = {"hashtags": " --data NAME|FILE"}.get(kind, "")
        flags += f" --name {name}" * (name != kind) + f" --workdir {workdir}" * (workdir != Path())
        raise UnavailableError(
            f"{workdir / source} is missing. Make it with "
            f"'hatekeras pretrain {kind} --corpus FILE{flags}'."
        )
    return source
