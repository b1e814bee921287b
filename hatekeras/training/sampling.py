"""Samples training rows into each epoch's batches, and augments their texts."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.data.identities import swap_at_random
from hatekeras.data.obfuscation import OBFUSCATIONS, respell, typo
from hatekeras.data.sentences import with_full_stop
from hatekeras.data.words import count_words
from hatekeras.recipes.schema import AugmentationSettings, Recipe


class Sampler:
    """Draws seeded batches. A row whose sampling share is 0.5 appears in every other epoch."""

    def __init__(self, rows: Corpus, recipe: Recipe) -> None:
        sampling, self._seed = recipe.sampling, recipe.training.seed
        shares = np.array([sampling.source_shares.get(name, 1.0) for name in sources_of(rows.ids)])
        if sampling.long_words:
            words = np.array([count_words(text) for text in rows.texts])
            shares *= np.sqrt(sampling.long_words / np.maximum(words, sampling.long_words))
        self._shares = shares
        self._phases = np.random.default_rng(self._seed).random(len(rows))
        self._rows_per_epoch = math.ceil(self._shares.sum())
        self._batch_size, self._pooled = recipe.training.batch_size, sampling.sorted_batches
        self._texts, self._augment = rows.texts, Augmentation(rows, recipe)
        self.steps_per_epoch = math.ceil(self._rows_per_epoch / self._batch_size)

    def batches(self, epoch: int, first: int) -> Iterator[tuple[list[int], list[str]]]:
        """Yields each batch's row indices and augmented texts, starting at batch `first`."""
        order, size, pooled = self._order(epoch), self._batch_size, self._pooled
        for number in range(first - first % pooled, self.steps_per_epoch, pooled):
            rng = Random(f"{self._seed} {epoch} {number}")
            rows = order[number * size : (number + pooled) * size].tolist()
            texts = {row: self._augment(self._texts[row], rng) for row in rows}
            if pooled > 1:
                # Sort by length, since attention pads to a batch's longest text.
                rows.sort(key=lambda row: len(texts[row].encode(errors="replace")))
            batches = [rows[start : start + size] for start in range(0, len(rows), size)]
            rng.shuffle(batches)
            for batch in batches[max(first - number, 0) :]:
                yield batch, [texts[row] for row in batch]

    def _order(self, epoch: int) -> NDArray[np.int64]:
        # Each row gains its share per epoch and is due at 1. Take the rows that are most due.
        overdue = (self._phases + epoch * self._shares) % 1 + self._shares
        drawn = np.argsort(-overdue, kind="stable")[: self._rows_per_epoch]
        return np.random.default_rng([self._seed, epoch]).permutation(np.sort(drawn))


# Words per token of `max_length`. A word can take two tokens, and the text must fit one window.
_WINDOW_SHARE = 0.6


class Augmentation:
    def __init__(self, rows: Corpus, recipe: Recipe) -> None:
        self._shares: AugmentationSettings = recipe.noise
        self._harmless = rows.texts[~rows.is_hateful & ~rows.has_attribute]
        self._most_words = int(_WINDOW_SHARE * recipe.text.max_length)

    def __call__(self, text: str, rng: Random) -> str:
        shares = self._shares
        swaps, slips, disguises, surroundings = (rng.random() for _ in range(4))
        if swaps < shares.identity_swaps:
            text = swap_at_random(text, rng)
        if slips < shares.slips:
            text = respell(text, typo, rng, words=1)
        if disguises < shares.disguises:
            text = respell(text, rng.choice(list(OBFUSCATIONS.values())), rng, rng.randint(1, 2))
        return self._surround(text, rng) if surroundings < shares.surroundings else text

    def _surround(self, text: str, rng: Random) -> str:
        """Surrounds a text with harmless ones, to mimic one sentence in a long comment."""
        parts, room = [text], self._most_words - count_words(text)
        for _ in range(8 if len(self._harmless) else 0):
            other = self._harmless[rng.randrange(len(self._harmless))]
            if (words := count_words(other)) <= room:
                parts.insert(rng.randint(0, len(parts)), other)
                room -= words
        return " ".join(map(with_full_stop, parts))
