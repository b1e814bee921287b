"""`hatekeras.import_model`, which turns a published classifier into a run."""

import os
from collections.abc import Sequence
from pathlib import Path

from hatekeras.api.arguments import Place, public
from hatekeras.api.locating import download, import_into, own_run
from hatekeras.api.run import TrainedRun
from hatekeras.data.published_labels import Activation, HeadOptions
from hatekeras.errors import HatekerasError
from hatekeras.runs.packed import is_packed
from hatekeras.runs.run import check_name, missing_folder


@public
def import_model(
    source: Place,
    *,
    name: str | None = None,
    workdir: Place = ".",
    labels: str | Sequence[str] = (),
    hateful: str | Sequence[str] = (),
    activation: Activation | None = None,
    no_export: bool = False,
) -> TrainedRun:
    """Makes a run from a published classifier or a packed run. It is `hatekeras import`.

    Args:
        source: `hf://owner/name` or a folder, with a BERT, DistilBERT, ModernBERT, RoBERTa
            or XLM-R.
        name: The run's name. By default, the last part of `source`.
        workdir: The folder for `runs/` and `saved_models/`.
        labels: A name for each of its outputs, in order, in place of its own.
        hateful: The hateful classes, or the one output of a sigmoid that is the hate score.
        activation: `softmax` or `sigmoid`, where the model does not say.
        no_export: Whether to store the run without exporting it.

    Returns:
        The run, which has no metrics until it is evaluated.

    Examples:
        >>> hatekeras.import_model("hf://unitary/toxic-bert").predict(["go away"])[0].attributes
    """
    if name is not None:
        check_name(name)
    if activation not in (None, "softmax", "sigmoid"):
        raise HatekerasError(f"--activation got {activation!r}. Give softmax or sigmoid.")
    source, root = os.fspath(source), Path(workdir).expanduser()
    folder = download(source) if source.startswith("hf://") else Path(source).expanduser()
    if not folder.is_dir():
        raise missing_folder(folder, f"For a model on Hugging Face, write hf://{source}.")
    options = HeadOptions(_listed(labels), _listed(hateful), activation)
    if is_packed(folder) and any(options):
        raise HatekerasError(f"{source} is a packed run, which knows its labels. Leave them out.")
    run = (
        own_run(folder, root, name)
        if is_packed(folder)
        else import_into(root, source, folder, name, options)
    )
    return TrainedRun.of_new_run(run, root, no_export)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [
        part for each in ([names] if isinstance(names, str) else names) for part in each.split(",")
    ]
