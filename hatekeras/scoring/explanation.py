"""Finds the words behind a score by leaving each out in turn, which works for any model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from hatekeras.cleaning.mojibake import CONTINUATION, SEQUENCE
from hatekeras.scoring.result import Explanation, Passage, Result, Word

Score = Callable[[Sequence[str]], Sequence[Result]]
Bounds = tuple[int, int]

# A longer text is first narrowed to a passage, which bounds the work.
PASSAGE_WORDS, _PASSAGE_CHARACTERS = 40, 2000
_MOST_WORDS = 8
# A word below this weight, or below this share of the top weight, is not reported.
_LEAST_WEIGHT, _LEAST_SHARE_OF_TOP = 0.01, 0.1

_JOINER = "\u00ad\u200b-\u200d\u2060\ufeff"
_MARKS = "[\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff]{0,20}"
_TONES = "\ufe0f\U0001f3fb-\U0001f3ff"
_EMOJI = f"[\u2190-\u2bff\U0001f000-\U0001faff][{_TONES}]{{0,2}}"
_COLOUR = (
    r"(?:[§&](?:[0-9a-fk-or]|#[0-9a-fA-F]{6})(?!\w{0,31};)|\x1b\[[0-9;]{0,20}m"
    r"|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x1d-\x1f])"
)
_ESCAPED_GAP = "%(?i:2[0-9a-f]|5f)"
# A letter may be mis-decoded, escaped as in a link, or decorated.
_ESCAPED = f"(?!{_ESCAPED_GAP})%[0-9A-F]{{2}}"
_LETTER = rf"(?:(?![ð-ô]{CONTINUATION}{{3}})(?:{SEQUENCE}|\w)|{_ESCAPED}){_MARKS}"
# Matches spaced-out letters, a possibly obfuscated word, a flag or an emoji. The first group is
# for what only looks like the start of a word.
_WORD = re.compile(
    rf"({_COLOUR}|{_ESCAPED_GAP}|https?://|www\.)|(?<!['’])\b(?:\w[ .*-]){{2,39}}\w\b"
    rf"|[#@$]?{_LETTER}(?:{_COLOUR}{{0,4}}{_LETTER}|[{_JOINER}$]|['’@*!|]{{1,4}}(?=\w)){{0,39}}"
    f"|[\U0001f1e6-\U0001f1ff]{{2}}|{_EMOJI}(?:\u200d{_EMOJI}){{0,4}}|{SEQUENCE}"
)
_SENTENCE_END = re.compile(r"[.!?…]\W*?\s|[\n。！？]")
_LONGEST_GAP = 200


def sentences(text: str) -> list[Bounds]:
    """Returns the bounds of each sentence. One of over `PASSAGE_WORDS` words is split further."""
    return [(words[0][0], words[-1][1]) for words in _sentence_words(text, PASSAGE_WORDS)]


def _sentence_words(text: str, most: int) -> list[list[Bounds]]:
    found: list[list[Bounds]] = []
    for start, end in (match.span() for match in _WORD.finditer(text) if not match[1]):
        gap = text[found[-1][-1][1] : start] if found else "\n"
        if len(gap) > _LONGEST_GAP or _SENTENCE_END.search(gap) or len(found[-1]) == most:
            found.append([])
        found[-1].append((start, end))
    return found


def explain_text(text: str, result: Result, score: Score, hateful: Sequence[str]) -> Explanation:
    """Explains a text's `result` with `score`, given the names of the model's hateful classes."""
    known: dict[str, Result] = {}

    def results(texts: Sequence[str]) -> list[Result]:
        if new := [each for each in dict.fromkeys(texts) if each not in known]:
            known.update(zip(new, score(new), strict=True))
        return [known[each] for each in texts]

    found = (result.attributes or {}).items()
    high = (name for name, value in found if value >= 0.5 or name == result.decided_by)
    others = {name: _explain(text, results, hateful, name) for name in high}
    return replace(_explain(text, results, hateful, None), attributes=others or None)


def _explain(
    text: str, results: Score, hateful: Sequence[str], attribute: str | None
) -> Explanation:
    parts = _sentence_words(text, PASSAGE_WORDS // 2)
    words, (first, last), passage = [word for part in parts for word in part], (0, len(text)), None
    if not words:
        return Explanation(())
    if len(words) > PASSAGE_WORDS or len(text) > _PASSAGE_CHARACTERS:
        # Also try adjacent pairs of sentences, as "They are ..." depends on the one before it.
        near = (a + b for a, b in pairwise(parts) if b[0][0] - a[-1][1] <= _LONGEST_GAP)
        choices = [*parts, *near]
        bounds = [(choice[0][0], choice[-1][1]) for choice in choices]
        scored = results([_override_at(text, a) + text[a:b] for a, b in bounds])
        words, result = max(
            zip(choices, scored, strict=True), key=lambda p: p[1].log_odds(hateful, attribute)
        )
        first, last = words[0][0], words[-1][1]
        passage = Passage(first, last, text[first:last], result.hate_score or 0.0)
    variants = [text[first:last], *(text[first:start] + text[end:last] for start, end in words)]
    variants = [_override_at(text, first) + variant for variant in variants]
    whole, *without = (result.log_odds(hateful, attribute) for result in results(variants))
    weighed = [
        Word(start, end, text[start:end], whole - odds)
        for (start, end), odds in zip(words, without, strict=True)
    ]
    weighed.sort(key=lambda word: -word.weight)
    least = max([_LEAST_WEIGHT, *(_LEAST_SHARE_OF_TOP * word.weight for word in weighed)])
    return Explanation(tuple(w for w in weighed[:_MOST_WORDS] if w.weight >= least), passage)


def _override_at(text: str, place: int) -> str:
    """Returns the right-to-left override that is in force at `place`, which a slice would lose."""
    start = text.rfind("\u202e", 0, place)
    return "\u202e" if start >= 0 and not re.search("[\u202c\r\n]", text[start:place]) else ""
