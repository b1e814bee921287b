"""Changes training texts in ways that keep their labels."""

from random import Random

from hatekeras.data.corpus import Corpus
from hatekeras.data.disguises import DISGUISES, respell, slip
from hatekeras.data.identities import swap_at_random
from hatekeras.recipes.schema import NoiseSettings, Recipe

# With emoji and rare words, a word is up to two tokens, and the text must stay in its window.
_WINDOW_SHARE = 0.6


class Noise:
    def __init__(self, rows: Corpus, recipe: Recipe) -> None:
        self._shares: NoiseSettings = recipe.noise
        self._harmless = rows.texts[~rows.is_hateful]
        self._most_words = int(_WINDOW_SHARE * recipe.text.max_length)

    def __call__(self, text: str, rng: Random) -> str:
        shares = self._shares
        swaps, slips, disguises, surroundings = (rng.random() for _ in range(4))
        if swaps < shares.identity_swaps:
            text = swap_at_random(text, rng)
        if slips < shares.slips:
            text = respell(text, slip, rng, words=1)
        if disguises < shares.disguises:
            text = respell(text, rng.choice(list(DISGUISES.values())), rng, rng.randint(1, 2))
        return self._surround(text, rng) if surroundings < shares.surroundings else text

    def _surround(self, text: str, rng: Random) -> str:
        """Sets a text among harmless ones, as one sentence stands in a long comment."""
        parts, room = [text], self._most_words - len(text.split())
        for _ in range(8):
            other = self._harmless[rng.randrange(len(self._harmless))]
            if (words := len(other.split())) <= room:
                parts.insert(rng.randint(0, len(parts)), other)
                room -= words
        return " ".join(part + "." * part[-1:].isalnum() for part in parts)
