"""Translates English word by word, for languages that have few labelled rows or none.

The result is poor prose, but it teaches the model which of the language's words go with which
labels (Qin et al. 2020, CoSDA-ML).
"""

import re
from functools import cache
from random import Random

import pandas as pd

from hatekeras.files.configs import CONFIGS


class Glossary:
    """Maps English words and short phrases to their translations in one language."""

    def __init__(self, entries: dict[str, str]) -> None:
        """`entries` maps English words to translations, with "|" between alternatives."""
        self._translations = {
            form: translations.split("|")
            for forms, translations in entries.items()
            for form in forms.split("|")
        }
        longest_first = sorted(self._translations, key=len, reverse=True)
        self._known = re.compile(rf"\b(?:{'|'.join(longest_first)})(?![\w'])")

    def coverage(self, text: str) -> float:
        """Returns the share of a text's words that have a translation."""
        text = _plain(text)
        unknown, words = (
            len(re.findall(r"\w[\w']*", t)) for t in (self._known.sub("", text), text)
        )
        return 1 - unknown / words if words else 0.0

    def gloss(self, text: str, rng: Random) -> str:
        """Translates each known word or phrase, and leaves the others in English."""
        glossed = self._known.sub(
            lambda word: rng.choice(self._translations[word[0]]), _plain(text)
        )
        return " ".join(glossed.split())


@cache
def read_glossary(language: str) -> Glossary:
    table = pd.read_csv(CONFIGS / "glossary.csv", comment="#", keep_default_na=False)
    return Glossary(dict(zip(table["en"], table[language], strict=True)))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
