"""Compares false alarms on African-American English with those on other English."""

from collections.abc import Callable, Sequence
from itertools import compress
from random import Random

import numpy as np

from hatekeras.data.catalog import load_dataset
from hatekeras.data.dialect import DialectTagger
from hatekeras.evaluation.audit.probes import Labelled, rate
from hatekeras.evaluation.audit.results import Dialects

LEAST_TEXTS = 20
_TAGGED_TEXTS, _SCORED_TEXTS = 10_000, 500


def default_tweets(has_learnt: Callable[[list[str]], np.ndarray] | None) -> Labelled:
    """Returns the non-hateful test tweets of the Davidson dataset, for the dialect audit.

    Many of them are in African-American English. Tweets that the model was trained on, which
    `has_learnt` identifies, are left out.
    """
    rows = load_dataset("davidson").split("test")
    texts = rows.texts[~rows.is_hateful].tolist()
    unseen = list(compress(texts, ~has_learnt(texts))) if has_learnt else texts
    return Labelled("davidson test", [], unseen)


def measure_dialects(
    rows: Labelled, tagger: DialectTagger, flags: Callable[[Sequence[str]], np.ndarray]
) -> Dialects | None:
    """Returns each dialect's false alarm rate, or None if either has too few harmless texts."""
    texts = Random(0).sample(rows.harmless, min(len(rows.harmless), _TAGGED_TEXTS))
    is_dialect = tagger.is_african_american(texts)
    sides = [list(compress(texts, side))[:_SCORED_TEXTS] for side in (is_dialect, ~is_dialect)]
    if min(map(len, sides)) < LEAST_TEXTS:
        return None
    african_american, other = (rate(flags(side)) for side in sides)
    return Dialects(data=rows.name, african_american=african_american, other=other)
