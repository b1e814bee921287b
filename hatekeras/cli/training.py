"""The commands that make runs and exports."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument

import hatekeras
from hatekeras.cli.flags import (
    ENCODER,
    LABELLED,
    NO_EXPORT,
    PROTOCOL,
    REQUIRED,
    SETTINGS,
    TRAINING,
    WORKDIR,
    AsJson,
    Flag,
    Format,
    OneRun,
    Runs,
    datasets,
    show,
    switch,
    with_flags,
)

_RECIPE = {
    "model": Flag(str, "RECIPE|FILE.yaml", "A name from 'hatekeras models', or a file.", REQUIRED),
    "data": datasets("A name from 'hatekeras data list', or a table. By default the recipe's."),
    "encoder": ENCODER,
    **SETTINGS,
    "name": Flag(str, "NAME", "[default: <recipe>-<data>]"),
    "workdir": WORKDIR,
    "paper": switch("Use the paper's training settings."),
    "protocol": PROTOCOL,
}


@with_flags(
    **_RECIPE | {"model": _RECIPE["model"]._replace(default=None)},
    start_from=Flag(str, "MODEL", "Adapt this trained model. --model may then be left out."),
    seeds=Flag(int, "N", "Train this many times, for the mean and the spread.", 1, (1, 100)),
    **TRAINING,
    no_export=NO_EXPORT,
    **LABELLED,
)
def train(form: Format = "table", **flags: Any) -> None:
    """Train a recipe, store the run and export it."""
    show(hatekeras.fit(**flags), form=form)


@with_flags(
    **_RECIPE,
    search=Flag(list[str], "a.b=RANGE", "LOW:HIGH, LOW:HIGH:log or ONE|OTHER. May be repeated."),
    trials=Flag(int, "N", "How many, in all.", 20, (1, None)),
    resume=TRAINING["resume"],
    **LABELLED,
)
def tune(form: Format = "table", **flags: Any) -> None:
    """Search a recipe's settings on the validation split."""
    show(hatekeras.tune(**flags), form=form)


@with_flags(
    model=Flag(str, "RECIPE|FILE.yaml", "student is a bert-tiny, and cnn0 a TextCNN.", "student"),
    texts=datasets("More texts, which need no labels."),
    variants=Flag(int, "N", "Altered copies of each text to learn from.", 4, (0, 100)),
    data=datasets("The teacher's data, if it has moved, or labelled rows for one that has none."),
    name=Flag(str, "NAME", "[default: <recipe>-<teacher>]"),
    workdir=Flag(Path, "DIR", "Where runs/ goes.  [default: the teacher's]"),
    encoder=ENCODER,
    **SETTINGS | TRAINING | LABELLED,
)
def distill(run: OneRun, form: Format = "table", **flags: Any) -> None:
    """Train a small, fast student on the scores of a run."""
    show(hatekeras.distill(run, **flags), form=form)


@with_flags(
    rule=Flag(Literal["mean", "max", "product", "vote", "stack"], None, "How to fuse.", REQUIRED),
    name=Flag(str, "NAME", "[default: <rule>-<data>]"),
    workdir=WORKDIR,
    weights=Flag(str, "W,W,...", "For mean: a weight for each member."),
    learner=Flag(Literal["logistic", "least-squares"], None, "For stack.  [default: logistic]"),
    features=Flag(Literal["probabilities", "decisions", "both"], None, "What a stacker sees."),
    fit_on=Flag(Literal["out_of_fold", "calibration", "validation"], None, "A stacker's rows."),
    ablate=switch("Search backwards for the best subset of the members."),
    beam=Flag(int, "N", "The search's width.  [default: 1]", limits=(1, 100)),
    tune_threshold=switch("Choose the threshold for macro-F1 on validation."),
    no_export=NO_EXPORT,
    data=datasets("The rows to score an imported or packed member on.  [default: the others']"),
    **LABELLED,
)
def ensemble(runs: Runs, as_json: AsJson = False, form: Format = "table", **flags: Any) -> None:
    """Combine runs, and export them as one model."""
    if "weights" in flags:
        try:
            flags["weights"] = [float(part) for part in flags["weights"].split(",")]
        except ValueError:
            flags["weights"] = []
    run = hatekeras.ensemble(runs, **flags)
    if as_json and run.comparison:
        paths = {"run": run.path, "export": run.export_path}
        print(json.dumps(run.comparison.model_dump() | paths, indent=2, default=str))
    else:
        show(run, form=form)


@with_flags(
    workdir=Flag(Path, "DIR", "Where saved_models/ goes.  [default: beside runs/]"),
    force=switch("Export it even over a newer or a calibrated model."),
    serving_config=switch("Write TF Serving's model and batching configs too."),
    packed=switch("Write packed/NAME instead: a small folder to share."),
    onnx=switch("Write onnx/NAME instead: a graph and a tokenizer for ONNX Runtime."),
)
def export(run: OneRun, **flags: Any) -> None:
    """Export a run as a SavedModel, a packed run or an ONNX graph."""
    folder = hatekeras.TrainedRun(run).export(**flags)
    configs = ("models.config", "batching.config") if flags["serving_config"] else ()
    print(folder, *(folder.parents[1] / name for name in configs), sep="\n")


@with_flags(
    name=Flag(str, "NAME", "[default: the last part of the source]"),
    workdir=WORKDIR,
    labels=Flag(str, "NAME,NAME,...", "A name for each of its outputs.  [default: its own]"),
    hateful=LABELLED["hateful"],
    activation=Flag(Literal["softmax", "sigmoid"], None, "One label a text, or several."),
    no_export=NO_EXPORT,
)
def import_model(
    source: Annotated[str, Argument(metavar="hf://owner/name|FOLDER")], **flags: Any
) -> None:
    """Make a run from a published classifier."""
    show(hatekeras.import_model(source, **flags))


@with_flags(
    scale=Flag(
        Literal["paper", "cpu", "smoke"], None, "paper needs a GPU. cpu takes hours.", "cpu"
    ),
    data=Flag(list[str], "NAME", "Train for this dataset alone. May be repeated.", []),
    system=Flag(list[str], "KEY", "Train for this row alone. May be repeated.", []),
    precision=Flag(
        Literal["float32", "mixed_float16", "mixed_bfloat16"], None, "For training.", "float32"
    ),
    seeds=Flag(int, "N", "Train each model this many times.", 1, (1, 100)),
    workdir=Flag(Path, "DIR", "Where runs/, pretrained/ and results/ go.", Path()),
    no_training=switch("Give the tables of the runs that are finished."),
)
def reproduce(
    paper: Annotated[Literal["zhou", "mnassri", "mitre"], Argument(metavar="zhou|mnassri|mitre")],
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Train a paper's systems, and print its tables beside ours."""
    from hatekeras.experiments import reproducing

    base = reproducing.reproduce(paper, **flags | {"workdir": flags["workdir"].expanduser()})
    print(base.with_suffix(".json" if as_json else ".md").read_text("utf-8"), end="")


@with_flags(
    stages=Flag(int, "N", "Stop after this many, and measure on validation.", None, (1, None)),
    workdir=Flag(Path, "DIR", "Where the stages and the result go.", Path("rebuilt")),
)
def rebuild(name: Annotated[str, Argument(metavar="NAME|FILE")], **flags: Any) -> None:
    """Train a ready model again from public data, which takes hours."""
    from hatekeras.rebuild.schema import read_rebuild_config

    config = read_rebuild_config(name)
    from hatekeras.rebuild.job import rebuild

    show(rebuild(config, flags["workdir"].expanduser(), flags.get("stages")))
