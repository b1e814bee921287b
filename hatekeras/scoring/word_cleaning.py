"""Cleans a text before it is searched for the words on a policy's lists.

This cleaning always runs in Python, so that a policy finds the same words on either engine.
"""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.steps import Lexicon, Steps
from hatekeras.cleaning.strings import Step
from hatekeras.limits import to_bytes
from hatekeras.policy.folding import DOTLESS_I
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.runs import packed
from hatekeras.runs.assets import DICTIONARY, WORD_PAIRS
from hatekeras.runs.ready import ready_models
from hatekeras.scoring.resolver import Model

# These steps uncover hidden or disguised words, so they run whatever the model's own cleaning is.
# Other steps, such as `drop_numbers`, could erase a number or an emoji that the policy lists.
_STEPS = CleaningSettings(
    drop_markup=True,
    unescape_html=True,
    drop_urls=True,
    drop_emails=True,
    undo_disguises=True,
    drop_mentions=True,
)
# Undoing disguises would put a dot on the Turkish dotless i, so this letter stands in for it.
_STAND_IN = "\N{LATIN SMALL LETTER I WITH STROKE}"


class WordCleaner:
    """Returns a text's readings: the cleaned text, and the words that cleaning removed from it.

    The model's dictionary is loaded on first use. The cleaner can be pickled.
    """

    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(self, text: str) -> list[str]:
        readings = self._read(to_bytes(text.replace(DOTLESS_I, _STAND_IN)))
        return readings.replace(_STAND_IN, DOTLESS_I).split("\n")

    def __getstate__(self) -> dict[str, Any]:
        # The pickle includes the dictionary, since a Spark executor may not have the model's files.
        return {"_model": self._model, "_cleaning": self._cleaning}

    @cached_property
    def _cleaning(self) -> tuple[CleaningSettings, Lexicon]:
        """The steps and their dictionary. A model without one uses `moderator`'s English one."""
        lists, knows_language = _lists_of(self._model), True
        if not lists.get(DICTIONARY):
            lists = _packed_lists(ready_models()["moderator"])
            knows_language = set(self._model.manifest.languages) <= {"en"}
        words, pairs = (lists.get(name, "").splitlines() for name in (DICTIONARY, WORD_PAIRS))
        # With a dictionary of the wrong language, these two steps would find spurious words.
        more = {"split_hashtags": knows_language, "mend_spelling": knows_language and bool(pairs)}
        return _STEPS.model_copy(update=more), Lexicon(words, {}, pairs)

    @cached_property
    def _read(self) -> Step:
        from hatekeras.scoring.onnx.strings import PlainStrings

        return reader(Steps(PlainStrings(), *self._cleaning))


def _lists_of(model: Model) -> dict[str, str]:
    """Returns the contents of the model's word lists by file name, or {} if they cannot be found.

    A SavedModel embeds the lists in its graph, so they are read from the run that it came from.
    """
    if packed.is_packed(model.folder):
        return _packed_lists(model.folder)
    onnx_export = model.export.for_onnx() if model.export else None
    if onnx_export:
        folder = onnx_export.folder / "assets"
    elif run := model.find_run():
        folder = run.checked_assets()
    else:
        return {}
    paths = (folder / name for name in (DICTIONARY, WORD_PAIRS))
    return {path.name: path.read_text("utf-8") for path in paths if path.exists()}


def _packed_lists(folder: Path) -> dict[str, str]:
    return json.loads((folder / packed.ASSETS).read_bytes())
