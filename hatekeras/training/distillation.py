"""The data for distillation: texts, and the teacher's probabilities for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.data.identities import swap_at_random
from hatekeras.runs.run import Run

# Short variants give the student the most for the time that the teacher spends scoring.
_MOST_WORDS = 20
_CHANGED_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Distillation:
    """`rows` carry the teacher's labels. The first `originals` are real, the rest variants."""

    teacher: Run
    rows: Corpus
    probabilities: NDArray[np.float32]
    originals: int


def make_variants(texts: Sequence[str], copies: int, rng: Random) -> Iterator[str]:
    """Yields augmented texts for the teacher to label. Their meaning may change.

    They are needed because, on its own training rows, a teacher mostly repeats the labels.
    """

    def stretch(text: str) -> list[str]:
        words = swap_at_random(text, rng).split()
        start = rng.randint(0, max(len(words) - _MOST_WORDS, 0))
        return words[start : start + _MOST_WORDS]

    for text in (text for _ in range(copies) for text in texts):
        words, other = stretch(text), stretch(rng.choice(texts))
        cut, way = rng.randint(0, len(words)), rng.random()
        if way < 0.3:
            words = words[:cut] + other[rng.randint(0, len(other)) :]
        elif way < 0.5:
            words = max(words[:cut], words[cut:], key=len)
        else:
            fillers = [*other, *[""] * (1 + len(other))]
            words = [rng.choice(fillers) if rng.random() < _CHANGED_SHARE else w for w in words]
        yield " ".join(filter(None, words))
