"""Checks that a corpus is suitable for training, before training starts."""

import logging
from collections.abc import Iterable
from itertools import compress

import numpy as np

from hatekeras.data.catalog import load_dataset
from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.data.entries import dataset_names, suite_names
from hatekeras.data.splits import MIN_TEXTS_PER_CLASS
from hatekeras.errors import HatekerasError, UnavailableError, quoted

logger = logging.getLogger(__name__)


def ready_for_training(corpus: Corpus, *, needs_classes: bool = True) -> Corpus:
    """Rejects a corpus that is unfit for training, and drops texts that would leak a test set.

    The test sets are the datasets that `corpus.kept_out` names.

    Args:
        needs_classes: False when training starts from a trained model, which already has classes.
    """
    sources = sources_of(corpus.ids)
    for source in dict.fromkeys(sources):
        is_held_out = source in dataset_names() and "train" not in corpus.splits
        if source in suite_names() or is_held_out or (corpus.splits == "test").all():
            raise HatekerasError(
                f"'{source}' is for testing only: a model that learnt from it could no longer be "
                "tested by it. Use it with 'hatekeras evaluate', and train on other data."
            )
    if needs_classes or corpus.class_counts().any():
        _require_classes(corpus, is_first_model=needs_classes)
    if empty := [split for split in ("train", "validation", "test") if split not in corpus.splits]:
        raise HatekerasError(f"'{corpus.name}' has too few rows for a {empty[0]} split. Add rows.")
    for name in corpus.kept_out:
        corpus = _keep_out(corpus, name)
    return corpus


def require_positives(rows: Corpus, attributes: Iterable[str]) -> None:
    """Raises if an attribute lacks either positive or negative training rows."""
    for name in attributes:
        shares = rows.attribute(name)
        for side, found in (("yes", shares >= 0.5), ("no", shares < 0.5)):
            if not found.any():
                raise HatekerasError(
                    f"No training row of '{rows.name}' says {side} for the attribute {name!r}, so "
                    "it cannot be learnt. Add some, or pass "
                    f"--set data.without_attributes=[{name}]."
                )


def _require_classes(corpus: Corpus, *, is_first_model: bool) -> None:
    classes, hateful = corpus.task.classes, corpus.task.hateful
    if not corpus.class_counts().any():
        raise HatekerasError(
            f"'{corpus.name}' labels only {quoted(corpus.attributes)}, and every model scores hate "
            "too. Add data that labels hate, such as --data mhs, or start --from a trained model."
        )
    if len(classes) < 2:
        raise HatekerasError(
            f"'{corpus.name}' has only one class, {quoted(classes)}, and training needs two or "
            "more. Add rows of another class, or name the right column with --label-column."
        )
    _require_every_split(corpus, may_lack_classes=not is_first_model)
    if is_first_model and not hateful:
        raise HatekerasError(
            f"The names of the classes of '{corpus.name}', {quoted(classes)}, do not say which "
            f"are hateful. Name each that is, as in --hateful {quoted(classes[-1:])}."
        )
    if len(hateful) == len(classes):
        raise HatekerasError(
            f"Every class of '{corpus.name}' counts as hateful, so every hate score would be 1. "
            "Add harmless rows, or name fewer classes with --hateful."
        )


def _require_every_split(corpus: Corpus, *, may_lack_classes: bool) -> None:
    """Raises if a class is missing from a split that needs it."""
    counts = {
        split: corpus.take(corpus.splits == split).class_counts()
        for split in ("train", "validation", "test")
    }
    is_split_here = np.isin(sources_of(corpus.ids), corpus.unsplit_sources).all()
    for index, name in enumerate(corpus.task.classes):
        if may_lack_classes and index not in corpus.labels:
            continue
        lacking = [split for split, found in counts.items() if not found[index]]
        # Every class must be in the training split. It must be in validation and test too if
        # hatekeras made the splits, but a user's own splits may lack it there.
        if "train" in lacking or (lacking and is_split_here):
            if corpus.groups is not None and is_split_here:
                groups = set(compress(corpus.group_keys, corpus.labels == index))
                raise HatekerasError(
                    f"Class {quoted([name])} of '{corpus.name}' is in only {len(groups):,} "
                    f"group(s), which leaves none for {lacking[0]}. Add rows from other groups, "
                    "or give --group-column a column with smaller groups."
                )
            keys = {corpus.duplicate_keys[row] for row in np.flatnonzero(corpus.labels == index)}
            raise HatekerasError(
                f"Class {quoted([name])} of '{corpus.name}' is too small to split: it has "
                f"{len(keys):,} different text(s), which leaves none for {lacking[0]}. It needs "
                f"{MIN_TEXTS_PER_CLASS} or more. Add rows, or join it to another class with "
                f"--map {quoted([name + '=CLASS'])}."
            )


def without_held_out_copies(corpus: Corpus) -> Corpus:
    """Leaves out the training rows of users' files whose text or group is also held out.

    A published dataset keeps them, so that its metrics stay comparable with published results.
    """
    corpus = _without_held_out_groups(corpus)
    is_training = corpus.splits == "train"
    held_out = set(compress(corpus.duplicate_keys, ~is_training))
    is_copy = is_training & np.array([key in held_out for key in corpus.duplicate_keys])
    is_copy &= ~np.isin(sources_of(corpus.ids), dataset_names())
    if not is_copy.any():
        return corpus
    lost = _class_left_untrained(corpus, is_copy)
    if lost is not None:
        raise HatekerasError(
            f"Every training text of class {lost!r} is also a "
            "validation or test text, so none can be learnt from. Give the splits different rows."
        )
    logger.info("Training rows left out because their text is held out: %d", is_copy.sum())
    return corpus.take(~is_copy)


def _without_held_out_groups(corpus: Corpus) -> Corpus:
    """Drops training rows whose group, such as their author, is also in a held-out split.

    That can happen only if the user supplied the splits.
    """
    if corpus.groups is None:
        return corpus
    is_training = corpus.splits == "train"
    held_out = set(corpus.groups[~is_training]) - {""}
    is_shared = is_training & np.array([group in held_out for group in corpus.groups])
    if not is_shared.any():
        return corpus
    lost = _class_left_untrained(corpus, is_shared)
    if lost is not None:
        raise HatekerasError(
            f"Every training row of class {lost!r} is in a group "
            "that your own split also holds out. Pass --split-column none to have the rows split "
            "by group, or leave out --group-column."
        )
    logger.warning(
        "Training rows left out because your own split holds out their group: %d", is_shared.sum()
    )
    return corpus.take(~is_shared)


def texts_kept_out(name: str) -> set[str]:
    """Returns the duplicate keys of a dataset that must not be trained on."""
    try:
        return set(load_dataset(name).duplicate_keys)
    except UnavailableError as error:
        logger.warning("Texts of '%s' cannot be left out of training. %s", name, error)
        return set()


def _keep_out(corpus: Corpus, name: str) -> Corpus:
    """Drops the rows whose text is in the dataset `name`, except from the test split."""
    if not (forbidden := texts_kept_out(name)):
        return corpus
    is_forbidden = np.array([key in forbidden for key in corpus.duplicate_keys])
    found = is_forbidden & (corpus.splits != "test")
    logger.info("Rows left out of training and validation for being in '%s': %d", name, found.sum())
    return corpus.take(~found)


def _class_left_untrained(corpus: Corpus, is_dropped: np.ndarray) -> str | None:
    """Returns the first class that has no training row once the dropped rows are gone, if any."""
    counts = corpus.take((corpus.splits == "train") & ~is_dropped).class_counts()
    is_lost = (counts == 0) & (corpus.class_counts() > 0)
    return corpus.task.classes[is_lost.argmax()] if is_lost.any() else None
