"""Arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class SplitProtocol(StrEnum):
    STANDARD = "standard"
    ZHOU = "zhou"


Model = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="A run, an export's base folder (its newest version) or one version."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProtocolFlag = Annotated[
    SplitProtocol | None,
    typer.Option(help="With zhou, dev plays the test role and validation is cut from train."),
]
