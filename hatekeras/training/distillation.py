"""The data for distillation: texts, and the teacher's probabilities for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from hatekeras.data.corpus import Corpus
from hatekeras.data.identities import swap_at_random
from hatekeras.runs.run import Run
from hatekeras.training.targets import Targets

# Short variants give the student the most for the time that the teacher spends scoring.
_MOST_WORDS = 20
_CHANGED_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Distillation:
    """Texts, and the probabilities to learn for them in place of a dataset's labels.

    Attributes:
        teacher: The run that gave them, if one alone did.
        rows: Labelled with the likeliest class. The first `originals` are real, the rest are made.
        temperature: How much the classes' probabilities are softened (Hinton et al. 2015).
    """

    teacher: Run | None
    rows: Corpus
    targets: Targets
    originals: int
    temperature: float = 3.0
    attribute_temperature: float = 1.0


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
