"""`hatekeras evaluate`"""

import json
from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import AsJson, Model, one_dataset


def evaluate(
    model: Model,
    data: Annotated[list[str], Option(metavar="NAME", help="davidson or sample.")],
    split: Annotated[str, Option(metavar="ROLE", help="train, validation or test.")] = "test",
    as_json: AsJson = False,
) -> None:
    """Measure a model on one split of a dataset."""
    from hatekeras.runs.exports import find_model

    found = find_model(model)

    from hatekeras.data.catalog import load_dataset
    from hatekeras.inference.measuring import evaluate_model
    from hatekeras.reports.tables import print_metrics

    metrics = evaluate_model(found, load_dataset(one_dataset(data)).split(split))
    if as_json:
        print(json.dumps(metrics, indent=2))
    else:
        print_metrics(metrics)
