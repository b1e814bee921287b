"""Loads the sources that `--data` names, and combines them into one corpus."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from hatekeras.data.alignment import align_all
from hatekeras.data.catalog import load_dataset
from hatekeras.data.combining import (
    combine,
    different_classes,
    have_same_classes,
    parse_map,
    with_shared_task,
)
from hatekeras.data.corpus import UNLABELLED, Corpus
from hatekeras.data.entries import dataset_names
from hatekeras.data.file_names import source_name, split_in_name
from hatekeras.data.labelled_files import read_labelled_file
from hatekeras.data.labels import attribute_name, find_class
from hatekeras.data.splits import complete_splits
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.files.tables.table import DataOptions, FrameSource
from hatekeras.recipes.schema import Protocol
from hatekeras.review.places import is_postgresql, is_store
from hatekeras.tasks import HATEFUL_OR_NOT, Task

logger = logging.getLogger(__name__)


def load_data(
    sources: Sequence[str],
    options: DataOptions,
    protocol: Protocol,
    task: Task | None = None,
    trained_with: DataOptions | None = None,
) -> Corpus:
    """Loads named datasets, users' files and review stores as one corpus with splits.

    Each source is normally split on its own. The user's files are pooled first in two cases. If a
    file is named after a held-out split, as `test.csv` is, all files form one dataset, and only its
    missing splits are taken from train. Files with groups but no splits are also pooled, because
    one group may appear in several files.

    Args:
        task: The task of the model to evaluate, if any. Datasets with different classes are each
            mapped to it, and a label that names one of its attributes is read as that attribute.
        trained_with: The options that the model's training data was read with. Their `--hateful`,
            `--map` and `--group-column` apply here too.
    """
    if not sources:
        raise HatekerasError("Name the data: a file, or one of 'hatekeras data list'.")
    has_label_flags = bool(options.hateful or options.map)
    scored_attributes = task.attributes if task and not has_label_flags else ()
    grouped_by = trained_with.group_column if trained_with else ()
    parts = _read(sources, options, protocol, scored_attributes, grouped_by)
    if trained_with and not has_label_flags:
        options = _with_same_meanings(options, trained_with, parts)
    if task and scored_attributes and not (options.hateful or options.map or options.label_column):
        parts = [
            part if part.name in dataset_names() else _as_attribute(part, task) for part in parts
        ]
    is_file = [source not in dataset_names() for source in sources]
    splits = [
        split_in_name(source)
        if part.unsplit_sources and options.split_column != ("none",)
        else None
        for source, part in zip(sources, parts, strict=True)
    ]
    if len(sources) > 1 and {"validation", "test"} & set(splits):
        parts = list(map(_in_split, parts, splits))
        is_pooled = is_file
    else:
        is_pooled = [part.groups is not None and bool(part.unsplit_sources) for part in parts]
    parts = [
        complete_splits(part, protocol) if is_user_file and not pooled else part
        for part, is_user_file, pooled in zip(parts, is_file, is_pooled, strict=True)
    ]
    parts = _with_shared_classes(parts, options, task)
    if not any(is_pooled):
        return combine(parts)
    others = [part for part, pooled in zip(parts, is_pooled, strict=True) if not pooled]
    pool = combine(list(compress(parts, is_pooled)))
    if pool.groups is not None and sum(is_pooled) > 1:
        logger.info("Together, the tables have %s groups.", f"{len(set(pool.groups) - {''}):,}")
    return combine([*others, complete_splits(pool, protocol)])


def _with_same_meanings(
    options: DataOptions, earlier: DataOptions, parts: Sequence[Corpus]
) -> DataOptions:
    """Reuses the `--hateful` and `--map` flags of `earlier`, for the labels that `parts` have."""
    classes = [name for part in parts for name in part.task.classes]
    renamings = tuple(each for each in earlier.map if find_class(each.partition("=")[0], classes))
    classes += (each.partition("=")[2] for each in renamings)
    labels = (label for value in earlier.hateful for label in {value, *value.split(",")})
    hateful = tuple(label for label in labels if find_class(label, classes))
    return replace(options, hateful=hateful, map=renamings)


def _as_attribute(part: Corpus, task: Task) -> Corpus:
    """Turns binary labels such as `toxic` and `ok` into labels for the model's attribute.

    Toxicity is not hate, so such labels must not be compared with the hate score. Any other corpus
    is returned unchanged.
    """
    data_task = part.task
    if (
        len(data_task.classes) != 2
        or len(data_task.hateful) != 1
        or find_class(data_task.hateful[0], task.classes)
    ):
        return part
    name = attribute_name(data_task.hateful[0])
    if name not in task.attributes or name == "identity_attack":
        return part
    logger.info("The labels of '%s' are read as the attribute %r.", part.name, name)
    shares = np.where(part.labels >= 0, part.is_hateful, np.nan).astype(np.float32)
    labels = np.full(len(part), UNLABELLED)
    return replace(part, labels=labels, attributes={**part.attributes, name: shares})


def _read(
    sources: Sequence[str],
    options: DataOptions,
    protocol: Protocol,
    scored_attributes: Sequence[str],
    grouped_by: Sequence[str],
) -> list[Corpus]:
    named = dataset_names()
    for index, source in enumerate(sources):
        if source in sources[:index]:
            raise HatekerasError(f"--data {source} was given twice. Leave one out.")
        is_path = source == "-" or os.path.lexists(source) or any(mark in source for mark in "./")
        if source not in named and not is_path and not isinstance(source, FrameSource):
            hint = suggest(source, named, "Give a file, or a name from 'hatekeras data list'.")
            raise HatekerasError(f"Unknown dataset {source!r}. {hint}")
    parts: list[Corpus] = []
    for source in sources:
        name = source_name(source.partition("?")[0] if is_postgresql(source) else source)
        # A source's name prefixes its row ids, so each name must be unique. A dataset such as
        # "davidson" keeps its name, and a file "davidson.csv" beside it becomes "davidson_".
        while name in (*sources, *(part.name for part in parts)) and name != source:
            name += "_"
        if source in named:
            parts.append(load_dataset(source, protocol))
        elif is_store(source):
            # The database libraries are slow to import, so they load only when a store is read.
            from hatekeras.data.verdicts import read_store

            parts.append(read_store(source, name, scored_attributes))
        else:
            parts.append(read_labelled_file(source, name, options, scored_attributes, grouped_by))
    if options.group_column and all(part.groups is None for part in parts):
        raise HatekerasError(
            "--group-column is for your own tables. A named dataset or a store keeps its splits, "
            "so leave it out."
        )
    known = {name for part in parts for name in part.attributes}
    for column in options.attribute_column:
        if not any(name.startswith(attribute_name(column)) for name in known):
            hint = suggest(column, known, "Check its name, and that it holds yes, no or shares.")
            raise HatekerasError(f"No file has an attribute in the column {column!r}. {hint}")
    return parts


def _in_split(part: Corpus, split: str | None) -> Corpus:
    if split is None:
        return part
    logger.info("By its name, '%s' holds %s rows.", part.name, split)
    return replace(part, splits=np.full(len(part), split, dtype=object), unsplit_sources=())


def _with_shared_classes(
    parts: Sequence[Corpus], options: DataOptions, task: Task | None
) -> list[Corpus]:
    """Gives all corpora the same classes. One with no class labels takes those of the others."""
    with_classes = [part for part in parts if part.class_counts().any()]
    done = _sharing_classes(with_classes, options, task) if with_classes else []
    shared = iter(done)
    task = done[0].task if done else task or HATEFUL_OR_NOT
    return [
        next(shared) if part.class_counts().any() else replace(part, task=task) for part in parts
    ]


def _sharing_classes(
    parts: Sequence[Corpus], options: DataOptions, task: Task | None
) -> list[Corpus]:
    """Applies `--map` and `--hateful`, then maps the corpora to `task` if their classes differ."""
    renamings = parse_map(parts, options.map)
    if have_same_classes(renamings, is_mapped=bool(options.map)):
        return _with_hateful(with_shared_task(parts, renamings), options.hateful)
    if task is None:
        raise different_classes(parts, renamings)
    pairs = zip(parts, renamings, strict=True)
    parts = [with_shared_task([part], [renamed])[0] for part, renamed in pairs]
    return align_all(_with_hateful(parts, options.hateful), task)


def _with_hateful(parts: Sequence[Corpus], given: Sequence[str]) -> list[Corpus]:
    """Marks the classes that `--hateful` names as hateful, in each corpus that has them."""
    classes = list(dict.fromkeys(name for part in parts for name in part.task.classes))
    hateful = set()
    for value in given:
        for label in [value] if find_class(value, classes) else value.split(","):
            name = find_class(label, classes)
            # A label that is not a class is an error, unless it is an attribute. The labels of a
            # multi-label column become attributes when the file is read, and `--hateful` has
            # already been applied to them.
            if not name and not any(attribute_name(label) in part.attributes for part in parts):
                data = "+".join(part.name for part in parts)
                hint = suggest(label, classes, f"The classes are {quoted(classes)}.")
                raise HatekerasError(f"--hateful {label} names no class of '{data}'. {hint}")
            hateful.add(name)

    def marked(task: Task) -> Task:
        named = tuple(name for name in task.classes if name in hateful)
        return task.model_copy(update={"hateful": named or task.hateful})

    return [replace(part, task=marked(part.task)) for part in parts]
