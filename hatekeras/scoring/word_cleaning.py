"""Cleans a text for a policy's words, in Python, whichever engine scores it."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from hatekeras.cleaning.readings import reader
from hatekeras.cleaning.steps import Lexicon, Steps
from hatekeras.cleaning.strings import Step
from hatekeras.limits import to_bytes
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.runs import packed
from hatekeras.runs.assets import DICTIONARY, WORD_PAIRS
from hatekeras.runs.ready import ready_models
from hatekeras.scoring.resolver import Model

# These steps bring words to light, so they run for every model. The others would erase a listed
# number or emoji.
_STEPS = CleaningSettings(
    drop_markup=True,
    unescape_html=True,
    drop_urls=True,
    drop_emails=True,
    undo_disguises=True,
    drop_mentions=True,
)


class WordCleaner:
    """Gives a text's readings. It reads the model's dictionary at first use, and can be pickled."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(self, text: str) -> list[str]:
        return self._read(to_bytes(text)).split("\n")

    def __getstate__(self) -> dict[str, Any]:
        # The dictionary goes along, since another machine may not have the model's run.
        return {"_model": self._model, "_cleaning": self._cleaning}

    @cached_property
    def _cleaning(self) -> tuple[CleaningSettings, Lexicon]:
        """A model with no dictionary borrows that of `moderator`, which is of English."""
        lists, knows_language = _lists_of(self._model), True
        if not lists.get(DICTIONARY):
            lists = _packed_lists(ready_models()["moderator"])
            knows_language = set(self._model.manifest.languages) <= {"en"}
        words, pairs = (lists.get(name, "").splitlines() for name in (DICTIONARY, WORD_PAIRS))
        # These two steps would find English words inside those of another language.
        more = {"split_hashtags": knows_language, "mend_spelling": knows_language and bool(pairs)}
        return _STEPS.model_copy(update=more), Lexicon(words, {}, pairs)

    @cached_property
    def _read(self) -> Step:
        from hatekeras.scoring.onnx.strings import PlainStrings

        return reader(Steps(PlainStrings(), *self._cleaning))


def _lists_of(model: Model) -> dict[str, str]:
    """A SavedModel has its lists inside its graph, so only its run can give them."""
    if packed.is_packed(model.folder):
        return _packed_lists(model.folder)
    if export := model.export and model.export.for_onnx():
        folder = export.folder / "assets"
    elif run := model.find_run():
        folder = run.checked_assets()
    else:
        return {}
    paths = (folder / name for name in (DICTIONARY, WORD_PAIRS))
    return {path.name: path.read_text("utf-8") for path in paths if path.exists()}


def _packed_lists(folder: Path) -> dict[str, str]:
    return json.loads((folder / packed.ASSETS).read_bytes())
