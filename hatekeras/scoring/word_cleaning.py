"""Cleans a text for a policy's words, in Python, whichever engine scores it."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from hatekeras.cleaning.steps import Lexicon, cleaner
from hatekeras.cleaning.strings import Step
from hatekeras.limits import to_bytes
from hatekeras.recipes.schema import CleaningSettings
from hatekeras.runs import packed
from hatekeras.runs.assets import DICTIONARY, WORD_PAIRS
from hatekeras.runs.ready import ready_models
from hatekeras.scoring.resolver import Model

# These steps bring words to light, so they run for every model. The others would erase a listed
# number or emoji.
_STEPS = (
    *("drop_markup", "unescape_html", "drop_urls", "drop_emails", "undo_disguises"),
    *("drop_mentions", "split_hashtags"),
)


class WordCleaner:
    """Gives a text's readings. It reads the model's dictionary at first use, and can be pickled."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __call__(self, text: str) -> list[str]:
        return self._read(to_bytes(text)).split("\n")

    def __getstate__(self) -> dict[str, Any]:
        # The dictionary goes along, since another machine may not have the model's run.
        return {"_model": self._model, "_lexicon": self._lexicon}

    @cached_property
    def _lexicon(self) -> Lexicon:
        """A model with no dictionary borrows that of `moderator`, which is of English."""
        lists = _lists_of(self._model)
        if not lists.get(DICTIONARY):
            lists = _packed_lists(ready_models()["moderator"])
            if set(self._model.manifest.languages) - {"en"}:
                # Mending by English spelling would turn other languages' words into listed ones.
                lists[WORD_PAIRS] = ""
        words, pairs = (lists.get(name, "").splitlines() for name in (DICTIONARY, WORD_PAIRS))
        return Lexicon(words, {}, pairs)

    @cached_property
    def _read(self) -> Step:
        from hatekeras.scoring.onnx.strings import PlainStrings

        steps = dict.fromkeys(_STEPS, True)
        settings = CleaningSettings(**steps, mend_spelling=bool(self._lexicon.pairs))
        return cleaner(PlainStrings(), settings, self._lexicon)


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
