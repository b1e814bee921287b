"""Assigns rows to splits and folds, and picks subsets.

Rows are ordered by a hash, not by a random generator, so that a split depends on the dataset
alone: not on a model's seed, the order of the rows or a library's version.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.data.duplicates import digest, duplicate_key
from hatekeras.data.entries import dataset_names
from hatekeras.errors import HatekerasError
from hatekeras.recipes.schema import Protocol

logger = logging.getLogger(__name__)

_TEST_AND_VALIDATION = {"test": 0.1, "validation": 0.1}
_CALIBRATION_SHARE = 0.1
# A class needs one text for each of the train, validation and test splits.
MIN_TEXTS_PER_CLASS = 3


def assign_splits(
    texts: Iterable[str],
    labels: NDArray[np.int64],
    shares: Mapping[str, float] = _TEST_AND_VALIDATION,
) -> NDArray[np.object_]:
    """Returns each row's split, stratified by class, with duplicate texts in the same split.

    Each split in `shares` gets that share of every class, and `train` gets the rest.
    """
    groups = _rows_by_key(map(duplicate_key, texts))
    sizes = np.bincount(labels)
    splits = np.full(len(labels), "train", dtype=object)
    wanted = {split: np.round(share * sizes) for split, share in shares.items()}
    for rows in groups:
        counts = Counter(labels[rows].tolist())
        for split, room in wanted.items():
            if all(room[label] >= count for label, count in counts.items()):
                splits[rows] = split
                np.subtract.at(room, labels[rows], 1)
                break
    _give_missing_classes(splits, labels, groups, shares)
    return splits


def assign_group_splits(
    keys: Iterable[str], labels: NDArray[np.int64], shares: Mapping[str, float]
) -> NDArray[np.object_]:
    """Returns each row's split, keeping rows with one key together and stratifying approximately.

    Groups are placed largest first, each in the split that is furthest below its target for the
    group's classes. This is the Sainte-Laguë method of apportionment, which gives every split its
    share of both large and small groups.
    """
    groups = sorted(_rows_by_key(keys), key=len, reverse=True)
    names, sizes = ["train", *shares], np.maximum(np.bincount(labels), 1)
    wanted = np.array([1 - sum(shares.values()), *shares.values()])
    # `filled[split, label]` is the share of that class that the split has been given so far.
    filled = np.zeros((len(names), len(sizes)))
    splits = np.empty(len(labels), dtype=object)
    for rows in groups:
        added = np.bincount(labels[rows], minlength=len(sizes)) / sizes
        fullness = ((filled + added / 2) * added).sum(axis=1) / wanted
        chosen = fullness.argmin()
        filled[chosen] += added
        splits[rows] = names[chosen]
    _give_missing_classes(splits, labels, groups, shares)
    return splits


def splits_of(rows: Corpus, shares: Mapping[str, float]) -> NDArray[np.object_]:
    """Assigns a corpus's rows to splits, by their groups if they have any."""
    if rows.groups is None:
        return assign_splits(rows.texts, rows.strata, shares)
    return assign_group_splits(rows.group_keys, rows.strata, shares)


def _rows_by_key(keys: Iterable[str]) -> list[list[int]]:
    """Lists the rows that share each key, in the order of the keys' hashes."""
    groups: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        groups[digest(key)].append(row)
    return [rows for _, rows in sorted(groups.items())]


def _give_missing_classes(
    splits: NDArray[np.object_],
    labels: NDArray[np.int64],
    groups: Sequence[list[int]],
    held_out: Iterable[str],
) -> None:
    """Makes sure that each held-out split has every class, by moving rows out of `train`.

    For a missing class, the smallest group of rows that contains it is moved. A class's last
    training group is never moved.
    """
    for split in held_out:
        for label in np.setdiff1d(labels, labels[splits == split]):
            spare = [
                rows for rows in groups if splits[rows[0]] == "train" and label in labels[rows]
            ]
            if len(spare) > 1:
                splits[min(spare, key=len)] = split


def complete_splits(corpus: Corpus, protocol: Protocol, *, is_published: bool = False) -> Corpus:
    """Creates the held-out splits that a dataset lacks, by taking rows from its training split.

    A published dataset with no test split is tested on its dev split, as papers do. A user's
    validation rows remain the validation split. A `protocol` copies a paper's method: `zhou` always
    tests on the dev split, and `mitre` adds a calibration split.
    """
    given = set(corpus.splits)
    if "train" not in given:
        return corpus
    if "validation" in given and (protocol == "zhou" or (is_published and "test" not in given)):
        why = "under Zhou's protocol" if protocol == "zhou" else "as it has no test split here"
        caveat = (
            f"The dev split of '{corpus.name}' serves as the test split, {why}, "
            "and validation is cut from its training split."
        )
        logger.info("%s", caveat)
        corpus = corpus.take(corpus.splits != "test")
        splits = np.where(corpus.splits == "validation", "test", corpus.splits)
        caveats = (*corpus.caveats, caveat)
        corpus = replace(corpus, splits=splits, caveats=caveats, is_tested_on_dev=True)
    elif protocol == "zhou" and not corpus.unsplit_sources:
        logger.warning("'%s' has no dev split, so Zhou's protocol changes nothing.", corpus.name)
    elif "test" in given and "validation" not in given:
        logger.info("'%s' has no dev split, so validation is cut from train.", corpus.name)
    elif "validation" in given and "test" not in given:
        logger.info("'%s' has no test split, so one is cut from train.", corpus.name)
    absent = {
        split: share for split, share in _TEST_AND_VALIDATION.items() if split not in corpus.splits
    }
    if protocol == "mitre" and "calibration" not in given:
        absent["calibration"] = _CALIBRATION_SHARE
    if not absent:
        return corpus
    splits, training = corpus.splits.copy(), corpus.splits == "train"
    splits[training] = splits_of(corpus.take(training), absent)
    return replace(corpus, splits=splits)


def assign_folds(rows: Corpus, count: int) -> NDArray[np.int64]:
    """Returns each row's fold, from 0. Folds are stratified, as splits are."""
    splits = splits_of(rows, {str(n): 1 / count for n in range(1, count)})
    folds = np.where(splits == "train", "0", splits).astype(int)
    for label, name in enumerate(rows.task.classes):
        if len(set(folds[rows.labels == label])) < count:
            unit = "rows" if rows.groups is None else "groups"
            raise HatekerasError(
                f"Class {name!r} has too few training {unit} for {count} folds. "
                "Lower training.folds."
            )
    return folds


def stratified_subset(corpus: Corpus, size: int) -> Corpus:
    """Returns a stratified sample of `size` rows, starting with one row of each class."""
    # Rows are ordered by a hash of their id. A user's file name is removed from the id first, so
    # that the same rows give the same subset from any file or DataFrame.
    named = tuple(f"{name}:" for name in dataset_names())
    keys = (i if i.startswith(named) else i.rpartition(":")[2] for i in corpus.ids)
    order = np.argsort(list(map(digest, keys)), kind="stable")
    # Each class's rows get evenly spaced positions from 0 to 1. Taking the `size` lowest positions
    # then takes the same fraction of every class.
    position = np.empty(len(corpus))
    strata = corpus.strata
    for label in np.unique(strata):
        rows = order[strata[order] == label]
        position[rows] = np.arange(len(rows)) / len(rows)
    return corpus.take(np.sort(np.argsort(position, kind="stable")[:size]))


def select_rows(
    corpus: Corpus, split: str | None, preferred: Sequence[str] = ("test", "validation")
) -> tuple[str, Corpus]:
    """Returns the name and the rows of the split to evaluate on.

    If `split` is None, that is the first of `preferred` that exists, together with every row of the
    user's files that had no splits of their own.
    """
    if split not in (None, "all"):
        return split, corpus.split(split)
    is_unsplit = np.isin(sources_of(corpus.ids), corpus.unsplit_sources)
    if split == "all" or is_unsplit.all():
        return "all", corpus
    splits = [split for split in preferred if split in corpus.splits]
    if not splits:
        return preferred[-1], corpus.split(preferred[-1])
    return splits[0], corpus.take(is_unsplit | (corpus.splits == splits[0]))
