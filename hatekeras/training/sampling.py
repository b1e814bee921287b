"""Deals training rows into each epoch's batches."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus, sources_of
from hatekeras.recipes.schema import Recipe
from hatekeras.training.noise import Noise


class Sampler:
    """A row with a share of 0.5 is seen in every other epoch. The seed fixes all orders."""

    def __init__(self, rows: Corpus, recipe: Recipe) -> None:
        sampling, self._seed = recipe.sampling, recipe.training.seed
        shares = np.array([sampling.source_shares.get(name, 1.0) for name in sources_of(rows.ids)])
        if sampling.long_words:
            words = np.array([len(text.split()) for text in rows.texts])
            shares *= np.sqrt(sampling.long_words / np.maximum(words, sampling.long_words))
        self._shares = shares
        self._phases = np.random.default_rng(self._seed).random(len(rows))
        self._rows_per_epoch = math.ceil(self._shares.sum())
        self._batch_size, self._pooled = recipe.training.batch_size, sampling.sorted_batches
        self._texts, self._noise = rows.texts, Noise(rows, recipe)
        self.steps_per_epoch = math.ceil(self._rows_per_epoch / self._batch_size)

    def batches(self, epoch: int, first: int) -> Iterator[tuple[list[int], list[str]]]:
        """Yields each batch's rows, and their texts with noise, from batch number `first`."""
        order, size, pooled = self._order(epoch), self._batch_size, self._pooled
        for number in range(first - first % pooled, self.steps_per_epoch, pooled):
            rng = Random(f"{self._seed} {epoch} {number}")
            rows = order[number * size : (number + pooled) * size].tolist()
            texts = {row: self._noise(self._texts[row], rng) for row in rows}
            if pooled > 1:
                # Attention pads to a batch's longest text.
                rows.sort(key=lambda row: len(texts[row].encode(errors="replace")))
            batches = [rows[start : start + size] for start in range(0, len(rows), size)]
            rng.shuffle(batches)
            for batch in batches[max(first - number, 0) :]:
                yield batch, [texts[row] for row in batch]

    def _order(self, epoch: int) -> NDArray[np.int64]:
        # The rows that are due come first, and then those that nearly are.
        overdue = (self._phases + epoch * self._shares) % 1 + self._shares
        drawn = np.argsort(-overdue, kind="stable")[: self._rows_per_epoch]
        return np.random.default_rng([self._seed, epoch]).permutation(np.sort(drawn))
