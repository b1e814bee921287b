"""Finds the words behind a score by leaving each out in turn, which works for any model."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from hatekeras.cleaning.mojibake import CONTINUATION, SEQUENCE
from hatekeras.data.words import HANGUL, UNSPACED, VOWEL_SIGNS, count_words
from hatekeras.scoring.result import Explanation, Passage, Result, Word

Score = Callable[[Sequence[str]], Sequence[Result]]
Bounds = tuple[int, int]

# A longer text is first narrowed to a passage, which bounds the work.
PASSAGE_WORDS, _PASSAGE_CHARACTERS = 40, 2000
_MOST_WORDS = 8
# A word below this weight, or below this share of the top weight, is not reported.
_LEAST_WEIGHT, _LEAST_SHARE_OF_TOP = 0.01, 0.1

_JOINER = "\u00ad\u200b-\u200d\u2060\ufeff"
_MARKS = f"[\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff{VOWEL_SIGNS}]{{0,20}}"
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
# In the scripts of India, China and Korea, a character that stands alone is an ordinary word.
_SPELT = rf"[^\W\u0900-\u0dff{UNSPACED}{HANGUL}]"
# Matches spaced-out letters, a possibly obfuscated word, a flag or an emoji. The first group is
# for what only looks like the start of a word. In a script without spaces, it matches a clause.
_WORD = re.compile(
    rf"({_COLOUR}|{_ESCAPED_GAP}|https?://|www\.)|(?<!['’])\b(?:{_SPELT}[ .*-]){{2,39}}{_SPELT}\b"
    rf"|[#@$]?{_LETTER}(?:{_COLOUR}{{0,4}}{_LETTER}|[{_JOINER}$]|['’@*!|]{{1,4}}(?=\w)){{0,39}}"
    f"|[\U0001f1e6-\U0001f1ff]{{2}}|{_EMOJI}(?:\u200d{_EMOJI}){{0,4}}|{SEQUENCE}"
)
# Chinese and Korean writers often leave no space after a sentence.
_SENTENCE_END = re.compile(rf"[.!?…]\W*?[\s{UNSPACED}{HANGUL}]|[\n。！？｡।؟]")
# Korean is often typed without spaces too, which shows in a run that is longer than any word.
_WITHOUT_SPACES = re.compile(f"[{UNSPACED}]|[{HANGUL}]{{9}}")
_RUN = re.compile(f"([{UNSPACED}{HANGUL}]+)|[^{UNSPACED}{HANGUL}]+")
_CHARACTER = re.compile(f".{_MARKS}")
_MOST_JOINED = 4
_LONGEST_GAP = 200


def sentences(text: str) -> list[Bounds]:
    """Returns the bounds of each sentence. One of over `PASSAGE_WORDS` words is split further."""
    return [(words[0][0], words[-1][1]) for words in _sentence_words(text, PASSAGE_WORDS)]


def _sentence_words(text: str, most: int) -> list[list[Bounds]]:
    found: list[list[Bounds]] = []
    count = previous_end = 0
    for start, end in (match.span() for match in _WORD.finditer(text) if not match[1]):
        size = _size(text[start:end])
        if (
            not found
            or start - previous_end > _LONGEST_GAP
            or _SENTENCE_END.search(text, previous_end, start + 1)
            or count + size > most
        ):
            found.append([])
            count = 0
        found[-1].append((start, end))
        count, previous_end = count + size, end
    return found


def _size(word: str) -> int:
    """Counts the words in a match of `_WORD`. Spaced-out letters are one."""
    return count_words("".join(word.split()))


def _pieces(text: str, word: Bounds) -> list[list[Bounds]]:
    """Cuts a clause that has no spaces into runs of characters. Any other word is one piece."""
    if not _WITHOUT_SPACES.search(text, *word):
        return [[word]]
    return [
        [each.span() for each in _CHARACTER.finditer(text, *run.span())] if run[1] else [run.span()]
        for run in _RUN.finditer(text, *word)
    ]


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
    size = sum(_size(text[start:end]) for start, end in words)
    if size > PASSAGE_WORDS or len(text) > _PASSAGE_CHARACTERS:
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

    def weigh(spans: Sequence[Bounds]) -> list[Word]:
        variants = [text[first:last], *(text[first:start] + text[end:last] for start, end in spans)]
        variants = [_override_at(text, first) + variant for variant in variants]
        whole, *without = (result.log_odds(hateful, attribute) for result in results(variants))
        return [
            Word(start, end, text[start:end], whole - odds)
            for (start, end), odds in zip(spans, without, strict=True)
        ]

    runs = [run for word in words for run in _pieces(text, word)]
    pieces = weigh([piece for run in runs for piece in run])
    weights = {(piece.start, piece.end): piece.weight for piece in pieces}
    # `results` remembers its texts, so only the joined characters are scored again.
    weighed = weigh([span for run in runs for span in _joined(run, weights)])
    weighed.sort(key=lambda word: -word.weight)
    least = max([_LEAST_WEIGHT, *(_LEAST_SHARE_OF_TOP * word.weight for word in weighed)])
    return Explanation(tuple(w for w in weighed[:_MOST_WORDS] if w.weight >= least), passage)


def _joined(pieces: Sequence[Bounds], weights: Mapping[Bounds, float]) -> list[Bounds]:
    """Joins a clause's characters into words, with no dictionary.

    Leaving out any character of a word breaks that word. So neighbours that weigh about as much
    as a strong character are taken to be the rest of its word.
    """
    free, words = dict(enumerate(weights[piece] for piece in pieces)), []
    while free:
        low = high = max(free, key=free.__getitem__)
        least = max(free.pop(low) / 2, _LEAST_WEIGHT)
        for _ in range(_MOST_JOINED - 1):
            neighbour = max(low - 1, high + 1, key=lambda place: free.get(place, 0))
            if free.get(neighbour, 0) < least:
                break
            del free[neighbour]
            low, high = min(low, neighbour), max(high, neighbour)
        words.append((pieces[low][0], pieces[high][1]))
    return sorted(words)


def _override_at(text: str, place: int) -> str:
    """Returns the right-to-left override that is in force at `place`, which a slice would lose."""
    start = text.rfind("\u202e", 0, place)
    return "\u202e" if start >= 0 and not re.search("[\u202c\r\n]", text[start:place]) else ""
