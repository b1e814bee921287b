"""`hatekeras train`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import ProtocolFlag, Workdir
from hatekeras.cli.data_flags import with_flags
from hatekeras.data.options import DataOptions
from hatekeras.recipes.loading import load_recipe, parse_overrides
from hatekeras.runtime import start_tensorflow


@with_flags
def train(
    options: DataOptions,
    model: Annotated[
        str, Option(metavar="RECIPE|FILE.yaml", help="A name from 'hatekeras models', or a file.")
    ],
    data: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|FILE",
            help="A name from 'hatekeras data list', or a table. May be repeated.  "
            "[default: davidson, else sample]",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="SOURCE",
            help="bert-tiny, bert-small, minilm, bert-base, bert-large, bert-multilingual, "
            "elmo-small, words, hf://owner/name, a TF Hub handle or a folder.  "
            "[default: the recipe's]",
        ),
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="The most epochs to train.")] = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="Train on only this many rows, for a quick trial.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Seeds the model. It never changes the split.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="[default: <recipe>-<data>]")
    ] = None,
    workdir: Workdir = Path(),
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="a.b=VALUE", help="Change a recipe's setting. May be repeated."),
    ] = None,
    paper: Annotated[bool, Option("--paper", help="Use the paper's training settings.")] = False,
    protocol: ProtocolFlag = None,
) -> None:
    """Train a recipe, store the run and export it as a SavedModel."""
    flags = {
        "data.protocol": protocol,
        "encoder.source": encoder,
        "training.epochs": epochs,
        "training.limit": limit,
        "training.seed": seed,
    }
    overrides = parse_overrides(settings or []) | {k: v for k, v in flags.items() if v is not None}
    recipe = load_recipe(model, overrides, paper=paper)

    from hatekeras.training.plan import make_plan

    plan = make_plan(recipe, data or [], name, workdir.expanduser(), options)

    start_tensorflow()
    from hatekeras.cli.export import export_new_run
    from hatekeras.reports.tables import print_caveats, print_summary
    from hatekeras.training import job

    run, metrics = job.train(plan)
    for split_metrics in metrics.values():
        print_summary(split_metrics)
    print_caveats(plan.caveats)
    print(f"Run:    {run.folder}", flush=True)
    print(f"Export: {export_new_run(run, plan.workdir)}")
