"""Finds a policy's words and phrases in a text, however many there are, in one pass."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import ahocorasick

from hatekeras.policy.decisions import ALLOW, DECISIONS
from hatekeras.policy.folding import (
    WORDS,
    WORDS_AND_SIGNS,
    Fold,
    composed,
    key_of,
    undisguised_variants,
)
from hatekeras.policy.particles import end_of_word
from hatekeras.policy.schema import WordSettings

# A `Clean` function returns the versions of a text that the model's cleaning produces.
Clean = Callable[[str], Sequence[str]]
# This matches "and" or "or" with a second object after a phrase from the allow list. If "kill the
# reds" is allowed, only "the reds and" is removed from "kill the reds and your children", so that
# the model still reads "kill your children".
_FURTHER_OBJECT = re.compile(
    r"[ ,]*(?:and|or|plus|&|\+) (?:also |then )?"
    r"(?=(?:you|u|ur|your|him|her|them|their|th[eo]se|the|all|every\w*|any\w*|\w+s)\b)",
    re.IGNORECASE,
)


class Entry(NamedTuple):
    """A listed word or phrase as it was typed, and the decision level of its list."""

    text: str
    level: int


class Match(NamedTuple):
    """A listed word's position in a normalised text, as `[start:end]` with no outer spaces."""

    start: int
    end: int
    entry: Entry


class Found(NamedTuple):
    """The policy's listed words and phrases that were found in a text.

    Attributes:
        held: The decision level of each entry that was found from the review and block lists.
        allowed: The first allowed phrase.
        rest: The text without its allowed phrases, if it has any.
    """

    held: Mapping[str, int] = {}
    allowed: str | None = None
    rest: str | None = None


def entries_of(words: WordSettings) -> dict[str, Entry]:
    """Returns a policy's listed words, keyed by their normalised form.

    A word that is in two lists gets the stricter decision.
    """
    return {
        key_of(text): Entry(text, level)
        for level, decision in enumerate(DECISIONS)
        for text in getattr(words, decision)
    }


class WordList:
    """An Aho-Corasick search for the listed words of a policy, or of one of its sections."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._automaton = ahocorasick.Automaton()
        for key, entry in entries.items():
            # Each key has a space at both ends, so that it matches only whole words. The last one
            # is dropped because a Korean particle may follow, and `end_of_word` checks the end.
            self._automaton.add_word(key[:-1], (len(key) - 2, entry))
        self._automaton.make_automaton()
        self._has_signs = any(key != WORDS(key) for key in entries)

    def __len__(self) -> int:
        return len(self._automaton)

    def find(self, text: str, clean: Clean) -> Found:
        """Searches the text as it was typed, as it is cleaned, and with its disguises undone."""
        readings = clean(text)
        forms = dict.fromkeys(
            fold(each)
            for each in (text, *readings, *undisguised_variants(text))
            for fold in self._folds
        )
        counts, excused = Counter[Entry](), Counter[Entry]()
        for matches in filter(None, map(self._matches, forms)):
            # Every form is a variant of the same text, so an entry's counts must not be summed. A
            # Counter's `|` keeps the highest.
            counts |= Counter(match.entry for match in matches)
            excused |= Counter(match.entry for match in _inside_allowed(matches))
        held = {entry.text: entry.level for entry in counts - excused}
        allowed = next((entry.text for entry in counts if entry.level == ALLOW), None)
        if allowed is None:
            return Found(held)
        rest = self._without_allowed(text := composed(text))
        if rest == text:
            # The allowed phrase was not found in the text as typed, so it must be disguised there.
            # Remove it from the cleaned text instead.
            rest = self._without_allowed(cleaned := composed("\n".join(readings)))
            if rest == cleaned:
                return Found(held)
        return Found(held, allowed, rest)

    @property
    def _folds(self) -> tuple[Fold, ...]:
        return (WORDS, WORDS_AND_SIGNS) if self._has_signs else (WORDS,)

    def _matches(self, folded: str) -> list[Match]:
        return [
            Match(last + 1 - size, end, entry)
            for last, (size, entry) in self._automaton.iter(folded)
            if (end := end_of_word(folded, last + 1))
        ]

    def _without_allowed(self, text: str) -> str:
        kept = list(text)
        for fold in self._folds:
            origins = fold.origins(text)
            for start, end, entry in self._matches(fold(text)):
                if entry.level == ALLOW:
                    first, stop = origins[start], origins[end - 1] + 1
                    gap = text.find(" ", first, stop)
                    if gap > 0 and (joined := _FURTHER_OBJECT.match(text, stop)):
                        first, stop = gap, joined.end()
                    kept[first:stop] = [" ", *[""] * (stop - first - 1)]
        return "".join(kept)


def _inside_allowed(matches: Sequence[Match]) -> list[Match]:
    """Returns the allowed phrases, and the matches that lie wholly inside one."""
    inside, allowed_until = [], 0
    for match in sorted(matches, key=lambda each: (each.start, each.entry.level)):
        if match.entry.level == ALLOW:
            allowed_until = max(allowed_until, match.end)
        if match.end <= allowed_until:
            inside.append(match)
    return inside
