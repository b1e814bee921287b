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

# `Augmentation` can pad a text with other texts, up to `text.max_length` times this many words. The
# factor is below 1 because a word often takes several tokens, and the result must not exceed the
# model's input length.
_WORDS_PER_TOKEN = 0.6
_SURROUNDING_ATTEMPTS = 8


class Sampler:
    """Draws seeded batches, in which some rows may be sampled less often than others.

    A row's sampling share is the fraction of the epochs that it appears in.
    """

    def __init__(self, rows: Corpus, recipe: Recipe) -> None:
        sampling, self._seed = recipe.sampling, recipe.training.seed
        shares = np.array([sampling.source_shares.get(name, 1.0) for name in sources_of(rows.ids)])
        if sampling.long_words:
            # Long texts cost more to train on, so those over `long_words` are drawn less often.
            words = np.array([count_words(text) for text in rows.texts])
            shares *= np.sqrt(sampling.long_words / np.maximum(words, sampling.long_words))
        self._shares = shares
        # A row is drawn when its credit, which grows each epoch (see `_order`), reaches 1. The
        # initial credit is random, so that rows with equal shares are drawn in different epochs.
        self._initial_credit = np.random.default_rng(self._seed).random(len(rows))
        self._rows_per_epoch = math.ceil(self._shares.sum())
        self._batch_size = recipe.training.batch_size
        self._batches_per_pool = sampling.sorted_batches
        self._texts, self._augment = rows.texts, Augmentation(rows, recipe)
        self.steps_per_epoch = math.ceil(self._rows_per_epoch / self._batch_size)

    def batches(self, epoch: int, first: int) -> Iterator[tuple[list[int], list[str]]]:
        """Yields each batch's row indices and augmented texts, starting at batch `first`."""
        order, size, per_pool = self._order(epoch), self._batch_size, self._batches_per_pool
        for pool_start in range(first - first % per_pool, self.steps_per_epoch, per_pool):
            # A pool is a few consecutive batches, which are built together. Each pool has its own
            # seed, so a run that resumes in mid-epoch gets the same batches.
            rng = Random(f"{self._seed} {epoch} {pool_start}")
            rows = order[pool_start * size : (pool_start + per_pool) * size].tolist()
            texts = {row: self._augment(self._texts[row], rng) for row in rows}
            if per_pool > 1:
                # A batch is padded to its longest text, so bucketing texts by length saves work.
                rows.sort(key=lambda row: len(texts[row].encode(errors="replace")))
            batches = [rows[start : start + size] for start in range(0, len(rows), size)]
            rng.shuffle(batches)
            for batch in batches[max(first - pool_start, 0) :]:
                yield batch, [texts[row] for row in batch]

    def _order(self, epoch: int) -> NDArray[np.int64]:
        """Returns the indices of an epoch's rows, shuffled."""
        # A row with a sampling share of 0.25 earns 0.25 credit per epoch, and is drawn when its
        # credit reaches 1. To give every epoch the same size, the rows with the highest credit are
        # taken, rather than exactly those that reach 1.
        credit = (self._initial_credit + epoch * self._shares) % 1 + self._shares
        drawn = np.argsort(-credit, kind="stable")[: self._rows_per_epoch]
        return np.random.default_rng([self._seed, epoch]).permutation(np.sort(drawn))


class Augmentation:
    """Alters a text without changing its label, with the probabilities in `recipe.noise`."""

    def __init__(self, rows: Corpus, recipe: Recipe) -> None:
        self._probabilities: AugmentationSettings = recipe.noise
        self._harmless = rows.texts[~rows.is_hateful & ~rows.has_attribute]
        self._max_words = int(_WORDS_PER_TOKEN * recipe.text.max_length)

    def __call__(self, text: str, rng: Random) -> str:
        swaps_identity = rng.random() < self._probabilities.identity_swaps
        adds_typo = rng.random() < self._probabilities.slips
        obfuscates = rng.random() < self._probabilities.disguises
        surrounds = rng.random() < self._probabilities.surroundings
        if swaps_identity:
            text = swap_at_random(text, rng)
        if adds_typo:
            text = respell(text, typo, rng, words=1)
        if obfuscates:
            text = respell(text, rng.choice(list(OBFUSCATIONS.values())), rng, rng.randint(1, 2))
        return self._surround(text, rng) if surrounds else text

    def _surround(self, text: str, rng: Random) -> str:
        """Surrounds a text with harmless ones, to mimic one sentence in a long comment."""
        if not len(self._harmless):
            return with_full_stop(text)
        parts, room = [text], self._max_words - count_words(text)
        for _ in range(_SURROUNDING_ATTEMPTS):
            other = self._harmless[rng.randrange(len(self._harmless))]
            words = count_words(other)
            if words <= room:
                parts.insert(rng.randint(0, len(parts)), other)
                room -= words
        return " ".join(map(with_full_stop, parts))
