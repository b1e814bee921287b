"""Reads moderators' verdicts from a review store as a corpus.

Moderators see every comment that is held for review, but only spot checks of those that were
allowed or blocked. Each of these three decisions is therefore a stratum with its own weight. A
verdict is *fair* if it is part of that sample, and did not come from a report or an appeal.
docs/review.md describes the splits and the weights.
"""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import MIN_FAIR_VERDICTS, UNLABELLED, Corpus
from hatekeras.errors import HatekerasError
from hatekeras.review.reasons import HATE, REASONS
from hatekeras.review.sampling import count_decisions, read_verdicts
from hatekeras.review.store import Store
from hatekeras.review.tallies import day_of
from hatekeras.tasks import HATEFUL_OR_NOT

logger = logging.getLogger(__name__)

# The verdicts that are eligible to be held out are cut into this many parts. The newest part is the
# test split, and the one before it is the validation split.
_PARTS = 5
# An attribute, such as `insult`, is trained only if it has at least this many positive labels and
# as many negative ones. With only negative labels, a model would learn never to predict it.
_MIN_OF_EACH_ANSWER = 10
# A held-out row's weight is the whole number of the site's comments that it stands for. Only the
# ratios matter, so large weights are scaled down until the smallest has this value, at which
# rounding changes a weight by at most 5%.
_SMALLEST_WEIGHT = 10


def read_store(source: str, name: str, scored_attributes: Sequence[str]) -> Corpus:
    """Reads a review store's verdicts as a corpus.

    The reason that a moderator chose, such as "insult", gives a comment's labels. A verdict whose
    reason gives no label, such as "spam", is left out.

    Args:
        scored_attributes: The attributes that the model being evaluated scores, if any.
    """
    with Store(source) as store:
        rows = read_verdicts(store)
        counts = count_decisions(store, day_of(rows[0].time)) if rows else Counter()
    decisions = np.array([row.decision for row in rows], dtype=object)
    is_fair = np.array([bool(row.is_fair) for row in rows], dtype=bool)
    fair = Counter(decisions[is_fair])
    # `lacking` lists the decisions (allow, review or block) that have too few verdicts to be
    # weighted. The unary plus drops those that the model never made.
    lacking = [each for each in +counts if fair[each] < MIN_FAIR_VERDICTS]
    can_weigh = set(lacking) <= {"block"}
    splits = _split_by_time(decisions, is_fair if can_weigh else np.ones_like(is_fair))

    answers = {
        question: np.array([REASONS[row.reason].labels.get(question, np.nan) for row in rows])
        for question in dict.fromkeys(key for each in REASONS.values() for key in each.labels)
    }
    hate = answers.pop(HATE)
    attributes = _usable_attributes(answers, splits == "train", scored_attributes)
    is_labelled = np.any([np.isfinite(each) for each in (hate, *attributes.values())], axis=0)
    if not is_labelled.any():
        raise HatekerasError(
            f"{store.address} has no verdict to learn from. Review some comments first: one "
            "that is removed as spam, or whose text has been deleted, teaches nothing."
        )
    logger.info(
        "Read %s verdicts from %s. %s more have a reason that labels nothing here.",
        f"{is_labelled.sum():,}",
        store.address,
        f"{(~is_labelled).sum():,}",
    )
    # This note is only logged. Stored in `Corpus.caveats`, it would be repeated in every response
    # of a model that is trained on these rows.
    logger.info(
        "Most are on held comments. evaluate, calibrate and compare weight them to stand for all "
        "comments, and training's own figures do not."
    )
    if lacking == ["block"]:
        logger.warning("Too few blocked comments have had a spot check to be measured well.")
    return Corpus(
        name=name,
        task=HATEFUL_OR_NOT,
        ids=np.array([f"{name}:{row.number}" for row in rows], dtype=object),
        texts=np.array([row.text for row in rows], dtype=object),
        labels=np.nan_to_num(hate, nan=UNLABELLED).astype(np.int64),
        splits=splits,
        attributes=attributes,
        weights=_weights(decisions, splits, counts) if can_weigh else np.zeros(len(rows), int),
    ).take(is_labelled)


def _split_by_time(
    decisions: NDArray[np.object_], may_hold_out: NDArray[np.bool_]
) -> NDArray[np.object_]:
    """Splits the comments of each decision (allow, review or block) by age.

    The newest go in test, the next newest in validation, and the rest in train.
    """
    splits = np.full(len(decisions), "train", dtype=object)
    for decision in set(decisions):
        newest_first = np.flatnonzero((decisions == decision) & may_hold_out)[::-1]
        size = len(newest_first) // _PARTS
        splits[newest_first[:size]] = "test"
        splits[newest_first[size : 2 * size]] = "validation"
    return splits


def _weights(
    decisions: NDArray[np.object_], splits: NDArray[np.object_], counts: Counter[str]
) -> NDArray[np.int64]:
    """Returns sampling weights that make the held-out rows representative of all comments.

    With the weights, each decision (allow, review or block) has the same share of the held-out rows
    as it has of `counts`. Training rows get the weight 0, which means that it is unknown.
    """
    held_out = Counter(decisions[splits == "test"])
    stands_for = {decision: counts[decision] / size for decision, size in held_out.items()}
    scale = min(1, _SMALLEST_WEIGHT / min(stands_for.values(), default=1))
    weights = np.array([round(scale * stands_for.get(each, 0)) for each in decisions], np.int64)
    return np.where(splits == "train", 0, weights)


def _usable_attributes(
    answers: dict[str, NDArray[np.float64]],
    is_training: NDArray[np.bool_],
    scored_attributes: Sequence[str],
) -> dict[str, NDArray[np.float32]]:
    """Returns the attributes that have enough training labels to learn from.

    An attribute with too few is still kept for evaluation if the model already scores it, but only
    with its held-out labels.
    """
    usable = {}
    for name, shares in answers.items():
        if min((shares[is_training] == answer).sum() for answer in (0, 1)) >= _MIN_OF_EACH_ANSWER:
            usable[name] = shares.astype(np.float32)
        elif name in scored_attributes and (shares[~is_training] == 1).any():
            usable[name] = np.where(is_training, np.nan, shares).astype(np.float32)
    return usable
