"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from hatekeras.errors import HatekerasError

Model = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="A run, an export's base folder (its newest version) or one version."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def one_dataset(names: list[str]) -> str:
    """Refuses a repeated --data, of which the parser would keep only the last."""
    if len(names) > 1:
        raise HatekerasError(f"--data was given {len(names)} times. Name one dataset.")
    return names[0]
