"""Turns a raw text into the windows of token ids that the ONNX graph scores."""

from itertools import chain
from typing import NamedTuple

from tokenizers import Tokenizer

from hatekeras.cleaning.expansion import without_padding
from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.steps import Steps, cleaner
from hatekeras.cleaning.windows import window_count, window_start
from hatekeras.recipes.schema import TextSettings
from hatekeras.runs.assets import Assets
from hatekeras.scoring.onnx.strings import PlainStrings
from hatekeras.scoring.onnx.tokenizer import TokenIds

_STRINGS = PlainStrings()


class TextWindows(NamedTuple):
    """One text's windows.

    Attributes:
        ids: The token ids of each window.
        cleaned: How many of them, at the start, cover the cleaned text. The rest are of its extra
            readings.
    """

    ids: list[list[int]]
    cleaned: int


class WindowReader:
    """Cleans and tokenises a raw text, and cuts its ids into windows that fit the network.

    Args:
        version: The version of the cleaning rules.
    """

    def __init__(
        self, tokenizer: Tokenizer, assets: Assets, settings: TextSettings, version: int
    ) -> None:
        self._ids = TokenIds(tokenizer, assets.config)
        # If the recipe has no cleaning, an imported model gets the raw text, as in transformers.
        is_raw = self._ids.reads_raw_text and settings.is_off
        steps = Steps(_STRINGS, settings, assets.lexicon(settings), version)
        read = reader(steps) if version > 1 else cleaner(steps)
        self._readings = _uncleaned if is_raw else lambda data: read(data).split("\n")
        self._size = settings.max_length - len(self._ids.boundaries)

    def __call__(self, text: bytes) -> TextWindows:
        cleaned, *extras = map(self._windows, self._readings(text))
        # A window that several readings share is scored once.
        distinct = dict.fromkeys(chain(cleaned, *extras))
        return TextWindows([list(window) for window in distinct], len(set(cleaned)))

    def _windows(self, reading: str) -> list[tuple[int, ...]]:
        size, ids = self._size, self._ids(reading)
        first, last = self._ids.boundaries
        starts = (window_start(n, len(ids), size) for n in range(window_count(len(ids), size)))
        return [(first, *ids[start : start + size], last) for start in starts]


def _uncleaned(data: bytes) -> list[str]:
    return [without_padding(_STRINGS, _STRINGS.decode(data))]
