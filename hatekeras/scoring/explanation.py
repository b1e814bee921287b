"""Explains a score by occlusion: it removes each word in turn, and measures how the score falls.

The method needs only scores, so it works with any model and either engine.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from hatekeras.cleaning.mojibake import CONTINUATION, SEQUENCE
from hatekeras.data.words import HANGUL, UNSPACED, VOWEL_SIGNS, count_words
from hatekeras.scoring.result import Explanation, Passage, Result, Word

Score = Callable[[Sequence[str]], Sequence[Result]]
Bounds = tuple[int, int]

# Each word costs one more scoring, so a text over either limit is first narrowed to its
# highest-scoring passage.
PASSAGE_WORDS = 40
_PASSAGE_CHARACTERS = 2000
_MAX_REPORTED_WORDS = 8
# A word below this weight, or below this share of the top weight, is not reported.
_MIN_WEIGHT = 0.01
_MIN_SHARE_OF_TOP = 0.1

# The patterns below find words in the raw text, so that an explanation can point into the input.
# Invisible characters, such as a soft hyphen or a zero-width space, do not end a word.
_INVISIBLE = "\u00ad\u200b-\u200d\u2060\ufeff"
# Combining accents and vowel signs belong to the letter before them.
_MARKS = f"[\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff{VOWEL_SIGNS}]{{0,20}}"
_TONES = "\ufe0f\U0001f3fb-\U0001f3ff"
_EMOJI = f"[\u2190-\u2bff\U0001f000-\U0001faff][{_TONES}]{{0,2}}"
# Games, terminals and IRC colour text with codes, such as `§c`, which may stand inside a word.
_COLOUR = (
    r"(?:[§&](?:[0-9a-fk-or]|#[0-9a-fA-F]{6})(?!\w{0,31};)|\x1b\[[0-9;]{0,20}m"
    r"|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x1d-\x1f])"
)
# In a URL, a percent-encoded space or punctuation mark, such as `%20`, separates two words.
_ESCAPED_GAP = "%(?i:2[0-9a-f]|5f)"
_ESCAPED = f"(?!{_ESCAPED_GAP})%[0-9A-F]{{2}}"
# A letter may also be mojibake (`Ã©` for `é`) or a percent-encoded byte. Mojibake of four bytes is
# usually an emoji, so it is not counted as a letter.
_LETTER = rf"(?:(?![ð-ô]{CONTINUATION}{{3}})(?:{SEQUENCE}|\w)|{_ESCAPED}){_MARKS}"
# This matches one letter of a spaced-out word, such as `h a t e`. Indic scripts, Chinese and Korean
# are excluded, because single characters are ordinary words in them.
_SPACED_LETTER = rf"[^\W\u0900-\u0dff{UNSPACED}{HANGUL}]"
_WORD = re.compile(
    # Group 1 consumes codes and URL prefixes, so that they are not taken for the start of a word.
    rf"({_COLOUR}|{_ESCAPED_GAP}|https?://|www\.)"
    # Spaced-out letters are one word.
    rf"|(?<!['’])\b(?:{_SPACED_LETTER}[ .*-]){{2,39}}{_SPACED_LETTER}\b"
    # A word may contain symbols, as `h@te` does. In a script without spaces, this matches a clause.
    rf"|[#@$]?{_LETTER}(?:{_COLOUR}{{0,4}}{_LETTER}|[{_INVISIBLE}$]|['’@*!|]{{1,4}}(?=\w)){{0,39}}"
    # A flag, an emoji or a mis-decoded emoji also counts as a word.
    f"|[\U0001f1e6-\U0001f1ff]{{2}}|{_EMOJI}(?:\u200d{_EMOJI}){{0,4}}|{SEQUENCE}"
)
# Chinese and Korean writers often leave no space after a sentence.
_SENTENCE_END = re.compile(rf"[.!?…]\W*?[\s{UNSPACED}{HANGUL}]|[\n。！？｡।؟]")
# A word that matches is split into characters, which are removed one at a time. Either its script
# has no spaces, or it has nine Korean syllables in a row, so its writer probably left them out.
_WITHOUT_SPACES = re.compile(f"[{UNSPACED}]|[{HANGUL}]{{9}}")
_RUN = re.compile(f"([{UNSPACED}{HANGUL}]+)|[^{UNSPACED}{HANGUL}]+")
_CHARACTER = re.compile(f".{_MARKS}")
# In a script without spaces, at most this many characters are merged into one reported word.
_MAX_MERGED_CHARACTERS = 4
# Two words with more characters than this between them are never put in the same passage.
_MAX_GAP = 200


def sentences(text: str) -> list[Bounds]:
    """Returns each sentence's start and end. A sentence of over `PASSAGE_WORDS` words is split."""
    return [(words[0][0], words[-1][1]) for words in _sentence_words(text, PASSAGE_WORDS)]


def _sentence_words(text: str, max_words: int) -> list[list[Bounds]]:
    """Returns the bounds of the text's words, grouped into sentences of at most `max_words`."""
    found: list[list[Bounds]] = []
    count = previous_end = 0
    for start, end in (match.span() for match in _WORD.finditer(text) if not match[1]):
        size = _size(text[start:end])
        if (
            not found
            or start - previous_end > _MAX_GAP
            or _SENTENCE_END.search(text, previous_end, start + 1)
            or count + size > max_words
        ):
            found.append([])
            count = 0
        found[-1].append((start, end))
        count, previous_end = count + size, end
    return found


def _size(word: str) -> int:
    """Counts the words in a match of `_WORD`. Only a clause without spaces has more than one."""
    return count_words("".join(word.split()))


def _pieces(text: str, word: Bounds) -> list[list[Bounds]]:
    """Splits a match of `_WORD` into the pieces that are removed one at a time, grouped in runs.

    An ordinary word is one run of one piece. In a script without spaces, such as Chinese, word
    boundaries are unknown, so each character is a piece and adjacent ones form a run.
    """
    if not _WITHOUT_SPACES.search(text, *word):
        return [[word]]
    return [
        [each.span() for each in _CHARACTER.finditer(text, *run.span())] if run[1] else [run.span()]
        for run in _RUN.finditer(text, *word)
    ]


def explain_text(text: str, result: Result, score: Score, hateful: Sequence[str]) -> Explanation:
    """Returns the words behind a text's hate score, and behind each high attribute score.

    Args:
        result: The result of scoring the whole text.
        score: A function that scores variants of the text with the same model.
        hateful: The names of the model's hateful classes.
    """
    cache: dict[str, Result] = {}

    def cached_score(texts: Sequence[str]) -> list[Result]:
        if new := [each for each in dict.fromkeys(texts) if each not in cache]:
            cache.update(zip(new, score(new), strict=True))
        return [cache[each] for each in texts]

    by_attribute = {
        name: _explain(text, cached_score, hateful, name)
        for name, value in (result.attributes or {}).items()
        if value >= 0.5 or name == result.decided_by
    }
    return replace(_explain(text, cached_score, hateful, None), attributes=by_attribute or None)


def _explain(text: str, score: Score, hateful: Sequence[str], attribute: str | None) -> Explanation:
    """Explains one attribute's score, or the hate score for None."""
    # A passage may be two sentences, so each sentence gets half of the limit.
    parts = _sentence_words(text, PASSAGE_WORDS // 2)
    words = [word for part in parts for word in part]
    if not words:
        return Explanation(())
    first, last = 0, len(text)
    passage = None
    size = sum(_size(text[start:end]) for start, end in words)
    if size > PASSAGE_WORDS or len(text) > _PASSAGE_CHARACTERS:
        # Pairs of sentences are tried too, since "They are ..." may only be hateful after the
        # sentence that says who they are.
        pairs = (a + b for a, b in pairwise(parts) if b[0][0] - a[-1][1] <= _MAX_GAP)
        choices = [*parts, *pairs]
        bounds = [(choice[0][0], choice[-1][1]) for choice in choices]
        scored = score([_override_at(text, a) + text[a:b] for a, b in bounds])
        words, result = max(
            zip(choices, scored, strict=True), key=lambda p: p[1].log_odds(hateful, attribute)
        )
        first, last = words[0][0], words[-1][1]
        passage = Passage(first, last, text[first:last], result.hate_score or 0.0)

    def weigh(spans: Sequence[Bounds]) -> list[Word]:
        variants = [text[first:last], *(text[first:start] + text[end:last] for start, end in spans)]
        variants = [_override_at(text, first) + variant for variant in variants]
        whole, *without = (result.log_odds(hateful, attribute) for result in score(variants))
        return [
            Word(start, end, text[start:end], whole - odds)
            for (start, end), odds in zip(spans, without, strict=True)
        ]

    runs = [run for word in words for run in _pieces(text, word)]
    pieces = weigh([piece for run in runs for piece in run])
    weights = {(piece.start, piece.end): piece.weight for piece in pieces}
    # `score` has a cache, so this second pass scores only the words that were merged from pieces.
    weighed = weigh([span for run in runs for span in _merge_into_words(run, weights)])
    weighed.sort(key=lambda word: -word.weight)
    cutoff = max([_MIN_WEIGHT, *(_MIN_SHARE_OF_TOP * word.weight for word in weighed)])
    reported = tuple(word for word in weighed[:_MAX_REPORTED_WORDS] if word.weight >= cutoff)
    return Explanation(reported, passage)


def _merge_into_words(pieces: Sequence[Bounds], weights: Mapping[Bounds, float]) -> list[Bounds]:
    """Merges the characters of a script without spaces into words, without using a dictionary.

    Removing any character of a word breaks the word, so all its characters get similar weights.
    Each word therefore starts at the strongest character that is left, and takes in neighbours
    that have at least half of its weight.
    """
    unmerged = dict(enumerate(weights[piece] for piece in pieces))
    words = []
    while unmerged:
        low = high = max(unmerged, key=unmerged.__getitem__)
        cutoff = max(unmerged.pop(low) / 2, _MIN_WEIGHT)
        for _ in range(_MAX_MERGED_CHARACTERS - 1):
            neighbour = max(low - 1, high + 1, key=lambda index: unmerged.get(index, 0))
            if unmerged.get(neighbour, 0) < cutoff:
                break
            del unmerged[neighbour]
            low, high = min(low, neighbour), max(high, neighbour)
        words.append((pieces[low][0], pieces[high][1]))
    return sorted(words)


def _override_at(text: str, place: int) -> str:
    """Returns the right-to-left override character (U+202E) if one applies at `place`, or "".

    The override displays the text after it reversed, and cleaning reads it so. A slice that starts
    at `place` needs the character in front, or the model would read the slice backwards.
    """
    start = text.rfind("\u202e", 0, place)
    return "\u202e" if start >= 0 and not re.search("[\u202c\r\n]", text[start:place]) else ""
