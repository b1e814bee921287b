"""The data for distillation: texts, and the teacher's probabilities for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from hatekeras.data.corpus import Corpus
from hatekeras.data.identities import swap_at_random
from hatekeras.runs.run import Run
from hatekeras.training.targets import Targets

# An augmented text has at most this many words from each source text, because the teacher scores
# short texts much faster than long ones.
_MAX_VARIANT_WORDS = 20
_WORD_CHANGE_PROBABILITY = 0.15


@dataclass(frozen=True, eq=False)
class Distillation:
    """Texts, and the probabilities to learn for them in place of a dataset's labels.

    Attributes:
        teacher: The run that gave the probabilities, or None if they came from several sources.
        rows: The texts, each labelled with its likeliest class.
        targets: The probabilities to learn for each row.
        originals: The number of real texts at the start of `rows`. The rest are augmented copies.
        temperature: How much the classes' probabilities are softened (Hinton et al. 2015).
        attribute_temperature: How much the attributes' probabilities are softened.
    """

    teacher: Run | None
    rows: Corpus
    targets: Targets
    originals: int
    temperature: float = 3.0
    attribute_temperature: float = 1.0


def make_variants(texts: Sequence[str], copies: int, rng: Random) -> Iterator[str]:
    """Yields augmented texts for the teacher to label, so an edit may change a text's meaning.

    The student needs new texts: on its own training texts, the teacher gives little more than the
    hard labels that it memorised.
    """
    for _ in range(copies):
        for text in texts:
            yield _variant(text, texts, rng)


def _variant(text: str, texts: Sequence[str], rng: Random) -> str:
    words = _random_excerpt(text, rng)
    other = _random_excerpt(rng.choice(texts), rng)
    cut = rng.randint(0, len(words))
    draw = rng.random()
    if draw < 0.3:
        # Join the start of this text to the end of another.
        words = words[:cut] + other[rng.randint(0, len(other)) :]
    elif draw < 0.5:
        # Cut the text in two, and keep the longer part.
        words = max(words[:cut], words[cut:], key=len)
    else:
        # Replace some words with words of another text. About half of the replacements are empty,
        # which deletes the word.
        replacements = other + [""] * (1 + len(other))
        words = [
            rng.choice(replacements) if rng.random() < _WORD_CHANGE_PROBABILITY else word
            for word in words
        ]
    return " ".join(word for word in words if word)


def _random_excerpt(text: str, rng: Random) -> list[str]:
    """Returns a short random excerpt of a text, with a group such as "Jews" swapped at random."""
    words = swap_at_random(text, rng).split()
    start = rng.randint(0, max(len(words) - _MAX_VARIANT_WORDS, 0))
    return words[start : start + _MAX_VARIANT_WORDS]
