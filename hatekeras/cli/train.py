"""`hatekeras train`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hatekeras.cli.arguments import CheckpointMinutes, ProtocolFlag, Resume, Strategy, Workdir
from hatekeras.cli.data_flags import with_flags
from hatekeras.cli.export import finish_training
from hatekeras.data.options import DataOptions
from hatekeras.recipes.loading import load_recipe, parse_overrides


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
    strategy: Strategy = "auto",
    resume: Resume = False,
    checkpoint_minutes: CheckpointMinutes = 3,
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
    from hatekeras.training.resuming import trained_run

    plan = make_plan(recipe, data or [], name, workdir.expanduser(), options)
    with trained_run(plan, strategy, resume=resume, minutes=checkpoint_minutes) as run:
        if run:
            finish_training(run, plan.workdir)
