"""`hatekeras evaluate`"""

import json
from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import AsJson, Model
from hatekeras.cli.data_flags import with_flags
from hatekeras.data.options import DataOptions


@with_flags
def evaluate(
    options: DataOptions,
    model: Model,
    data: Annotated[
        list[str], Option(metavar="NAME|FILE", help="A named dataset or a table. May be repeated.")
    ],
    split: Annotated[
        str | None,
        Option(
            metavar="ROLE",
            help="train, validation, test or all.  [default: test; all for a file with no split]",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled data."""
    from hatekeras.runs.exports import find_model

    found = find_model(model)

    from hatekeras.data.selection import load_data

    corpus = load_data(data, options, found.manifest.protocol, found.manifest.task)

    from hatekeras.inference.measuring import evaluate_model
    from hatekeras.reports.tables import print_metrics

    metrics = evaluate_model(found, corpus, split)
    if as_json:
        print(json.dumps(metrics, indent=2))
    else:
        print_metrics(metrics)
