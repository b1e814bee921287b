"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from hatekeras.recipes.schema import Protocol
from hatekeras.training.cluster import StrategyName

Model = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="A run, an export's base folder (its newest version) or one version."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProtocolFlag = Annotated[
    Protocol | None,
    typer.Option(help="zhou tests on dev. mitre cuts a calibration split from train."),
]
OneRun = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, such as runs/NAME.")]
Runs = Annotated[
    list[Path], typer.Argument(metavar="RUN", help="Runs' folders, such as runs/NAME.")
]
Workdir = Annotated[Path, typer.Option(metavar="DIR", help="Where runs/ and saved_models/ go.")]
Strategy = Annotated[
    StrategyName,
    typer.Option(help="auto uses every visible GPU, and multi-worker reads TF_CONFIG."),
]
NoExport = Annotated[bool, typer.Option("--no-export", help="Store the run only.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint.")]
CheckpointMinutes = Annotated[
    float, typer.Option(metavar="N", min=0, help="The time between checkpoints.")
]
HeldOutSplit = Annotated[
    str | None,
    typer.Option(
        metavar="ROLE", help="Of --data.  [default: validation; all for a file with no split]"
    ),
]
