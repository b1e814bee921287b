"""Turns what `--data` and its flags say into one corpus."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hatekeras.data.catalog import load_dataset
from hatekeras.data.combining import combine
from hatekeras.data.corpus import Corpus
from hatekeras.data.entries import dataset_names
from hatekeras.data.labelled_files import read_labelled_file, role_in_name, source_name
from hatekeras.data.labels import find_class
from hatekeras.data.options import DataOptions
from hatekeras.data.splits import complete_roles
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.recipes.schema import Protocol

logger = logging.getLogger(__name__)


def load_data(sources: Sequence[str], options: DataOptions, protocol: Protocol) -> Corpus:
    """Returns the named datasets and files together, each split as it would be alone."""
    named = dataset_names()
    for index, source in enumerate(sources):
        if source in sources[:index]:
            raise HatekerasError(f"--data {source} was given twice. Leave one out.")
        is_path = source == "-" or os.path.lexists(source) or any(mark in source for mark in "./")
        if source not in named and not is_path:
            hint = suggest(source, named, "Give a file, or a name from 'hatekeras data list'.")
            raise HatekerasError(f"Unknown dataset {source!r}. {hint}")

    parts: list[Corpus] = []
    for source in sources:
        name = source_name(source)
        while name in (*sources, *(part.name for part in parts)) and name != source:
            name += "_"
        is_file = source not in named
        parts.append(
            read_labelled_file(source, name, options) if is_file else load_dataset(source, protocol)
        )

    roles = [role_in_name(source) for source in sources]
    are_splits = "train" in roles and len(set(roles)) > 1 and all(roles)
    if are_splits and all(part.unsplit_sources for part in parts) and not options.split_column:
        logger.info("The files' names give their splits: %s", ", ".join(map(str, roles)))
        parts = [
            replace(part, roles=np.full(len(part), role, dtype=object), unsplit_sources=())
            for part, role in zip(parts, roles, strict=True)
        ]
        corpus = complete_roles(combine(parts, options.map), protocol)
    else:
        pairs = zip(parts, sources, strict=True)
        parts = [
            part if source in named else complete_roles(part, protocol) for part, source in pairs
        ]
        corpus = combine(parts, options.map)
    return _with_hateful(corpus, options.hateful) if options.hateful else corpus


def _with_hateful(corpus: Corpus, given: Sequence[str]) -> Corpus:
    classes, hateful = corpus.task.classes, set()
    for value in given:
        for label in [value] if find_class(value, classes) else value.split(","):
            if not (name := find_class(label, classes)):
                hint = suggest(label, classes, f"The classes are {quoted(classes)}.")
                raise HatekerasError(f"--hateful {label} names no class of '{corpus.name}'. {hint}")
            hateful.add(name)
    ordered = tuple(name for name in classes if name in hateful)
    return replace(corpus, task=corpus.task.model_copy(update={"hateful": ordered}))
