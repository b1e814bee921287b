"""Loads a named dataset, and downloads it first if its terms allow that."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from hatekeras.data.combining import concatenate
from hatekeras.data.corpus import UNLABELLED, Corpus
from hatekeras.data.entries import DatasetEntry, File, Form, dataset_names, read_entry
from hatekeras.data.layouts import LAYOUTS
from hatekeras.data.splits import assign_splits, complete_splits
from hatekeras.errors import HatekerasError, UnavailableError, quoted
from hatekeras.files.configs import CONFIGS
from hatekeras.files.downloads import cache_folder, fetch, find_local, local_places
from hatekeras.files.tables.columns import cell, name_key
from hatekeras.files.tables.opening import open_table
from hatekeras.files.tables.table import TableOptions
from hatekeras.recipes.schema import Protocol

logger = logging.getLogger(__name__)


# A row is an id, a text, a class index, a split, and the share of raters for each attribute.
_Row = tuple[str, str, int, str, list[float]]


def load_dataset(name: str, protocol: Protocol = "standard") -> Corpus:
    """Returns all rows of a named dataset, each assigned to a split."""
    entry = read_entry(name)
    if entry.merge:
        return complete_splits(_merged(name, entry), "mitre" if protocol == "mitre" else "standard")
    published = _as_published(name, entry, skip_test=protocol == "zhou")
    return complete_splits(published, protocol, is_published=True)


def load_as_published(name: str) -> Corpus:
    """Returns a dataset with only its authors' splits. This does not work for merged datasets."""
    return _as_published(name, read_entry(name))


def published_file(name: str, split: str) -> Path:
    """Returns the path of a split's file, for reading columns that a `Corpus` lacks."""
    entry = read_entry(name)
    forms = next(forms for each, forms in entry.splits.items() if each == split)
    return _find_or_download(name, entry, forms)[1][0]


def _merged(name: str, entry: DatasetEntry) -> Corpus:
    """Pools the datasets in `entry.merge`, and splits the pool anew."""
    parts = [
        _as_published(part, read_entry(part)).relabel(entry.task, renamed)
        for part, renamed in entry.merge.items()
    ]
    pooled = concatenate(parts)
    return replace(
        pooled,
        name=name,
        splits=assign_splits(pooled.texts, pooled.labels),
        citation=f"{entry.citation}; {pooled.citation}",
        caveats=tuple(filter(None, [entry.caveat, *pooled.caveats])),
    )


def _as_published(name: str, entry: DatasetEntry, *, skip_test: bool = False) -> Corpus:
    records: list[_Row] = []
    caveats = [entry.caveat] if entry.caveat else []
    if entry.bundled:
        path = CONFIGS / "datasets" / entry.bundled
        records += _read(entry, "all", Form(path=entry.bundled), [path])
    for split, forms in entry.splits.items():
        if split == "test" and skip_test and "validation" in entry.splits:
            continue
        try:
            form, paths = _find_or_download(name, entry, forms)
        except UnavailableError as error:
            if split not in entry.optional:
                raise
            if any(form.url for form in forms):
                logger.warning("%s", error)
                caveats.append(f"The {split} split of '{name}' could not be had, and is left out.")
            continue
        records += _read(entry, split, form, paths)
        if entry.test_caveat and split == "test":
            caveats.append(entry.test_caveat)
    ids, texts, labels, splits, shares = zip(*records, strict=True)
    if len(set(ids)) < len(ids):
        raise HatekerasError(f"Ids repeat in the files of '{name}'. Get them from {entry.source}")
    return Corpus(
        name=name,
        task=entry.task,
        ids=np.array([f"{name}:{row}" for row in ids], dtype=object),
        texts=np.array(texts, dtype=object),
        labels=np.array(labels),
        splits=np.array(splits, dtype=object),
        attributes=dict(zip(entry.attributes, np.array(shares, np.float32).T, strict=True)),
        citation=entry.citation,
        licence=entry.licence,
        caveats=tuple(caveats),
        kept_out=entry.kept_out,
    )


def _find_or_download(
    name: str, entry: DatasetEntry, forms: tuple[Form, ...]
) -> tuple[Form, list[Path]]:
    """Returns the first of `forms` that is on disk, or else downloadable, with its files' paths."""
    usable = [form for form in forms if form.is_local] or [form for form in forms if form.url]
    if not usable:
        needed = [
            " or ".join(" with ".join(file.path for file in form.files) for form in split_forms)
            for split, split_forms in entry.splits.items()
            if split not in entry.optional
        ]
        raise UnavailableError(
            f"Dataset '{name}' has to be requested, so it is never downloaded. Ask at "
            f"{entry.source} and save these under {local_places('')[0]}, or under another folder "
            f"that HATEKERAS_DATA then names: {'; '.join(needed)}."
        )
    return usable[0], [_path(file) for file in usable[0].files]


def _path(file: File) -> Path:
    return fetch(file.path, file.url, file.sha256) if file.url else find_local(file.path) or Path()


def _read(entry: DatasetEntry, split: str, form: Form, paths: list[Path]) -> list[_Row]:
    try:
        records = list(_records(entry, split, form, paths))
        if not records or (form.rows and len(records) not in form.rows):
            raise HatekerasError(f"It has {len(records):,} rows.")
    except HatekerasError as error:
        if form.url and paths[0].is_relative_to(cache_folder()):
            # A bad download is deleted, because without a checksum it would stay in the cache for
            # ever.
            paths[0].unlink()
        raise HatekerasError(
            f"{paths[0]} is not the published file. {error} Get it from {form.url or entry.source}"
        ) from error
    return records


def _records(entry: DatasetEntry, split: str, form: Form, paths: list[Path]) -> Iterator[_Row]:
    if form.layout:
        rows = list(LAYOUTS[form.layout](paths))
    else:
        rows = [row for path in paths[: 1 + len(form.more)] for row in _rows(entry, form, path)]
    if form.labels:
        _join_labels(entry, rows, paths[-1])
    for index, cells in enumerate(rows):
        shares = {
            name: max(_votes(entry, cell(cells, column)) for column in columns) / entry.raters
            for name, columns in entry.attributes.items()
        }
        hate = shares[entry.hateful_from] if entry.hateful_from else math.nan
        label = UNLABELLED
        if not math.isnan(hate):
            harmless, hateful = entry.task.sides
            label = hateful if hate >= 0.5 else harmless
        if entry.label_columns:
            value = "".join(str(cell(cells, column)).strip() for column in entry.label_columns)
            if (name := entry.labels.get(value, value)) not in entry.task.classes:
                raise HatekerasError(f"Its row {index + 1} has the label {quoted([value])}.")
            label = entry.task.classes.index(name)
        position = index if split == "all" else f"{split}-{index}"
        published_id = cell(cells, entry.id_column) if entry.id_column else None
        row_id = published_id or position
        given = cell(cells, entry.split_column) if entry.split_column else split
        given = {"all": "train", "dev": "validation"}.get(given, given)
        yield str(row_id), cell(cells, entry.text_column), label, given, [*shares.values()]


def _votes(entry: DatasetEntry, value: str) -> float:
    if entry.votes_for:
        return float(value in entry.votes_for)
    return math.nan if value == "" else float(value)


def _rows(entry: DatasetEntry, form: Form, path: Path) -> list[dict[str, str]]:
    if form.plain_lines:
        return [{entry.text_column: line} for line in _lines(path)]
    options = TableOptions(text_column=(entry.text_column,), no_quotes=form.no_quotes)
    needed = [entry.text_column, entry.split_column, *(() if form.labels else entry.label_columns)]
    with open_table(str(path), options) as table:
        if lacking := [n for n in needed if n and name_key(n) not in map(name_key, table.columns)]:
            raise HatekerasError(f"It lacks the column {quoted(lacking)}.")
        rows = list(table.rows)
    if faulty := [row for row in rows if row.fault]:
        raise HatekerasError(f"Its {table.place(faulty[0])} has too many cells.")
    return [row.cells for row in rows]


def _join_labels(entry: DatasetEntry, rows: list[dict[str, str]], path: Path) -> None:
    """Adds the labels of a separate file to `rows`, by id if it has ids and else by position."""
    pairs = [line.rpartition(",")[::2] for line in _lines(path) if line]
    if len(pairs) != len(rows):
        raise HatekerasError(f"It has {len(rows):,} texts, and {path} has {len(pairs):,} labels.")
    by_id = dict(pairs)
    for cells, (row_id, label) in zip(rows, pairs, strict=True):
        own_id = cell(cells, entry.id_column or "")
        cells[entry.label_columns[0]] = by_id.get(own_id, "") if row_id else label


def _lines(path: Path) -> list[str]:
    # `splitlines()` is not used, because it also splits at characters that occur inside tweets.
    return path.read_text("utf-8-sig", errors="replace").removesuffix("\n").split("\n")


def with_finer_classes(rows: Corpus) -> Corpus:
    """Relabels `rows` with subclasses of their hateful class, such as kinds of hate.

    The labels come from the dataset that the rows' catalog entry names as `finer`. If that dataset
    is unavailable, the rows keep their labels and get a caveat.
    """
    entry = read_entry(rows.name) if rows.name in dataset_names() else None
    if entry is None or entry.finer is None or rows.task != entry.task:
        return rows
    try:
        finer = load_as_published(entry.finer)
        by_id = dict(zip(map(_id_without_source, finer.ids), finer.labels, strict=True))
        labels = np.array([by_id[_id_without_source(row_id)] for row_id in rows.ids])
    except (UnavailableError, KeyError):
        caveat = f"'{entry.finer}' is not here, so only two classes are learnt."
        logger.warning("%s", caveat)
        return replace(rows, caveats=(*rows.caveats, caveat))
    logger.info("Learning the classes of '%s', whose hateful ones are then added up.", entry.finer)
    return replace(rows, task=finer.task, labels=labels)


def _id_without_source(row_id: str) -> str:
    return row_id.rpartition(":")[2]
