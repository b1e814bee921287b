"""Checks, before any training, that a corpus can be learnt from."""

import logging

import numpy as np

from hatekeras.data.catalog import load_dataset
from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.data.splits import LEAST_TEXTS_OF_A_CLASS
from hatekeras.errors import HatekerasError, UnavailableError, quoted

logger = logging.getLogger(__name__)


def ready_for_training(corpus: Corpus) -> Corpus:
    """Refuses a corpus that cannot be trained on, and leaves out the rows that must not be."""
    classes, hateful = corpus.task.classes, corpus.task.hateful
    sources = sources_of(corpus.ids)
    for source in dict.fromkeys(sources):
        if source == "hatecheck" or (corpus.roles == "test").all():
            raise HatekerasError(
                f"'{source}' is for testing only: a model that learnt from it could no longer be "
                "tested by it. Use it with 'hatekeras evaluate', and train on other data."
            )
    if len(classes) < 2:
        raise HatekerasError(
            f"'{corpus.name}' has only one class, {quoted(classes)}, and training needs two or "
            "more. Add rows of another class, or name the right column with --label-column."
        )
    _require_every_split(corpus)
    if not hateful:
        raise HatekerasError(
            f"The names of the classes of '{corpus.name}', {quoted(classes)}, do not say which "
            f"are hateful. Name each that is, as in --hateful {quoted(classes[-1:])}."
        )
    if len(hateful) == len(classes):
        raise HatekerasError(
            f"Every class of '{corpus.name}' counts as hateful, so every hate score would be 1. "
            "Add harmless rows, or name fewer classes with --hateful."
        )
    for name in corpus.kept_out:
        corpus = _keep_out(corpus, name)
    return corpus


def _require_every_split(corpus: Corpus) -> None:
    counts = {
        role: corpus.take(corpus.roles == role).class_counts()
        for role in ("train", "validation", "test")
    }
    for index, name in enumerate(corpus.task.classes):
        lacking = [role for role, found in counts.items() if not found[index]]
        # The user's own split may leave a class out of a held-out part, but not of train.
        if "train" in lacking or (lacking and corpus.unsplit_sources):
            keys = {corpus.duplicate_keys[row] for row in np.flatnonzero(corpus.labels == index)}
            raise HatekerasError(
                f"Class {quoted([name])} of '{corpus.name}' is too small to split: it has "
                f"{len(keys):,} different text(s), which leaves none for {lacking[0]}. It needs "
                f"{LEAST_TEXTS_OF_A_CLASS} or more. Add rows, or join it to another class with "
                f"--map {quoted([name + '=CLASS'])}."
            )
    if empty := [role for role, found in counts.items() if not found.any()]:
        raise HatekerasError(f"'{corpus.name}' has too few rows for a {empty[0]} split. Add rows.")


def texts_kept_out(name: str) -> set[str]:
    """Returns the duplicate keys of a dataset that must not be trained on."""
    try:
        return set(load_dataset(name).duplicate_keys)
    except UnavailableError as error:
        logger.warning("Texts of '%s' cannot be left out of training. %s", name, error)
        return set()


def _keep_out(corpus: Corpus, name: str) -> Corpus:
    if not (forbidden := texts_kept_out(name)):
        return corpus
    found = np.array([key in forbidden for key in corpus.duplicate_keys]) & (corpus.roles != "test")
    logger.info("Rows left out of training and validation for being in '%s': %d", name, found.sum())
    return corpus.take(~found)
