"""Turns a raw text into the windows of token ids that the ONNX graph scores."""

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

    def __call__(self, text: bytes) -> list[list[int]]:
        size = self._size
        first, last = self._ids.boundaries
        windows = []
        for reading in self._readings(text):
            ids = self._ids(reading)
            for number in range(window_count(len(ids), size)):
                start = window_start(number, len(ids), size)
                windows.append((first, *ids[start : start + size], last))
        # Cleaning may give several versions of a text. A window that they share is scored once.
        return [list(window) for window in dict.fromkeys(windows)]


def _uncleaned(data: bytes) -> list[str]:
    return [without_padding(_STRINGS, _STRINGS.decode(data))]
