"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from hatekeras.recipes.schema import Protocol

Model = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="A run, an export's base folder (its newest version) or one version."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProtocolFlag = Annotated[
    Protocol | None,
    typer.Option(help="With zhou, dev plays the test role and validation is cut from train."),
]
Runs = Annotated[
    list[Path], typer.Argument(metavar="RUN", help="Runs' folders, such as runs/NAME.")
]
Workdir = Annotated[Path, typer.Option(metavar="DIR", help="Where runs/ and saved_models/ go.")]
