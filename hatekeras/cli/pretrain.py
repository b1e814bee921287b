"""The `hatekeras pretrain` commands, one for each pre-training method."""

from pathlib import Path
from typing import Any, Literal

from typer import Typer

import hatekeras
from hatekeras.api.pretrain import METHODS, Method
from hatekeras.cli.flags import (
    LABELLED,
    READING,
    REQUIRED,
    SETTINGS,
    TRAINING,
    Flag,
    datasets,
    show,
    with_flags,
)

app = Typer(help="Pre-train a part of a model on unlabelled text.", no_args_is_help=True)

_SHARED = {
    "corpus": datasets("A table, or a dataset's training split.", REQUIRED),
    "name": Flag(str, "NAME", "[default: the method's]"),
    "workdir": Flag(Path, "DIR", "Where pretrained/ goes.  [default: the current folder]"),
    **SETTINGS | TRAINING | READING,
}
_OPTIONS = LABELLED | {
    "width": Flag(int, "N", "The size of a word's vector.", limits=(2, 4096)),
    "units": Flag(int, "N", "The size of an LSTM.", limits=(2, 8192)),
    "min_count": Flag(int, "N", "Leave out words rarer than this.", limits=(1, None)),
    "vocabulary": Flag(int, "N", "The words to predict. It reads any word.", limits=(2, None)),
    "data": datasets("Labelled data, which gives the seed tags."),
    "vectors": Flag(str, "SOURCE", "Word vectors that include hashtags."),
    "encoder": Flag(str, "SOURCE", "The BERT to start from."),
    "match": Flag(
        Literal["description", "name"], None, "Also learn if this column is the author's."
    ),
}


def _add_command(name: str, method: Method) -> None:
    own = {key: _OPTIONS[key]._replace(default=value) for key, value in method.options.items()}

    @app.command(name, help=method.summary)
    @with_flags(**own, **_SHARED)
    def command(**flags: Any) -> None:
        show(hatekeras.pretrain(name, **flags))


for name, method in METHODS.items():
    _add_command(name, method)
