"""The named datasets that configs/datasets/ describes."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from hatekeras.bundled import bundled_configs
from hatekeras.data.corpus import Corpus
from hatekeras.data.splits import assign_roles
from hatekeras.downloads import fetch
from hatekeras.errors import HatekerasError, suggest
from hatekeras.recipes.parsing import parse_yaml
from hatekeras.tasks import Task


class DatasetEntry(BaseModel):
    """One file of configs/datasets/. With no `url`, the table lies beside that file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    description: str
    citation: str
    licence: str
    caveat: str | None = None
    task: Task
    file: str
    url: str | None = None
    sha256: str | None = None
    text_column: str
    label_column: str
    labels: dict[str, str] = {}


def load_dataset(name: str) -> Corpus:
    """Returns a named dataset, split into its roles, downloading it if need be."""
    configs = bundled_configs("datasets")
    if name not in configs:
        raise HatekerasError(
            f"Unknown dataset {name!r}: --data takes a dataset's name. {suggest(name, configs)}"
        )
    entry = DatasetEntry.model_validate(parse_yaml(configs[name].read_bytes(), str(configs[name])))
    path = (
        fetch(entry.file, entry.url, entry.sha256)
        if entry.url
        else configs[name].with_name(entry.file)
    )
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    texts = table[entry.text_column].to_numpy(dtype=object)
    class_names = (entry.labels.get(label, label) for label in table[entry.label_column])
    labels = np.array([entry.task.classes.index(label) for label in class_names])
    return Corpus(
        name=name,
        task=entry.task,
        ids=np.array([f"{name}:{row}" for row in range(len(table))], dtype=object),
        texts=texts,
        labels=labels,
        roles=assign_roles(texts, labels),
        citation=entry.citation,
        licence=entry.licence,
        caveats=(entry.caveat,) if entry.caveat else (),
    )
