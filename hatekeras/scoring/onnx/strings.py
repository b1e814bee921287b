"""Implements the string operations of `cleaning/strings.py` on one Python string at a time.

Patterns run on RE2 and not on `re`, because TensorFlow uses RE2 and the engines must agree.
"""

import codecs
import math
import re
import string
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

import re2
import unicodedata2

from hatekeras.cleaning.segmenting import MAX_LETTERS, UNKNOWN_LETTER_COST, UNKNOWN_WORD_COST
from hatekeras.cleaning.spelling import LEAST_TO_GUESS, without_repeats
from hatekeras.cleaning.strings import BYTE_OF, STRETCH, Step, Value
from hatekeras.limits import MAX_TEXT_BYTES

# Unicode's NFKC_Casefold normalisation deletes these invisible characters. They are written out, so
# that both `re` and the `tokenizers` library can use the pattern.
IGNORABLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Most matches are common words, so their replacements are cached. Long matches are left out, which
# bounds the cache's memory.
_CACHE_SIZE = 20_000
_MAX_CACHED_LENGTH = 32
# This error handler decodes invalid UTF-8 as a space, as the TensorFlow engine does.
_AS_SPACE = "hatekeras.space"
codecs.register_error(_AS_SPACE, lambda error: (" ", error.end))


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    # RE2's Python binding is twice as fast on bytes as on strings.
    return re2.compile(pattern.encode(), options)


@cache
def _never_matches_ascii(pattern: str) -> bool:
    """Whether every match starts with a character outside ASCII, as an emoji does."""
    # RE2 gives the range of matches at a text's start, where a word boundary rules some out.
    if re.search(r"\\[bB]", pattern):
        return False
    try:
        lowest, _ = _compiled(pattern).possiblematchrange(1)
    except re2.error:
        return False
    return not lowest.isascii()


@cache
def _expander(replacement: str) -> Callable[[bytes, Any], bytes]:
    """Returns a function that fills a match's groups into the backreferences of `replacement`."""
    first, *rest = replacement.encode().split(b"\\")
    if not rest:
        return lambda found, match: first
    parts = [(int(part[:1]), part[1:]) for part in rest]
    return lambda found, match: first + b"".join([(match[n] or b"") + after for n, after in parts])


def _substitute(text: str, pattern: str, change: Callable[[bytes, Any], bytes]) -> str:
    """Replaces each match with `change(matched_bytes, match)`, twice as fast as `re2.sub` does."""
    if text.isascii() and _never_matches_ascii(pattern):
        return text
    data, done = text.encode(), 0
    pieces: list[bytes] = []
    for match in _compiled(pattern).finditer(data):
        start, end = match.span()
        pieces += data[done:start], change(data[start:end], match)
        done = end
    return (b"".join(pieces) + data[done:]).decode() if pieces else text


class PlainStrings:
    """The `Strings` operations in plain Python. `cleaning/strings.py` documents each method."""

    length = staticmethod(len)

    def decode(self, data: bytes) -> str:
        return data[:MAX_TEXT_BYTES].decode(errors=_AS_SPACE)

    def redecode(self, texts: str) -> str:
        return self.decode(bytes(BYTE_OF[char] for char in texts))

    def replace(self, texts: str, pattern: str, replacement: str) -> str:
        return _substitute(texts, pattern, _expander(replacement)) if texts else texts

    def rewriter(self, pattern: str, rewrite: Step, *, in_words: bool = False) -> Step:
        def uncached(match: bytes) -> bytes:
            return rewrite(match.decode()).encode()

        cached = lru_cache(_CACHE_SIZE)(uncached)

        def change(found: bytes, match: Any) -> bytes:
            return cached(found) if len(found) <= _MAX_CACHED_LENGTH else uncached(found)

        def step(text: str) -> str:
            return _substitute(text, pattern, change) if text else text

        cached_step = lru_cache(_CACHE_SIZE)(step)

        def word_by_word(text: str) -> str:
            # Looking each word up in a cache is several times as fast as matching it with RE2.
            words = text.split(" ")
            return " ".join(
                [cached_step(w) if len(w) <= _MAX_CACHED_LENGTH else step(w) for w in words]
            )

        return word_by_word if in_words else step

    def is_match(self, texts: str, pattern: str) -> bool:
        return bool(texts) and _compiled(pattern).fullmatch(texts.encode()) is not None

    def where(self, condition: bool, if_true: Any, if_false: Any) -> Any:
        return if_true if condition else if_false

    def only_if(self, condition: bool, texts: str, step: Step) -> str:
        return step(texts) if condition else ""

    def lower(self, texts: str, *, only_ascii: bool = False) -> str:
        return texts.encode().lower().decode() if only_ascii else texts.lower()

    def normalise(self, texts: str, *, fold_case: bool = False) -> str:
        if texts.isascii():
            return texts.lower() if fold_case else texts
        # Python's `unicodedata` has an older version of Unicode than TensorFlow, and lacks some
        # styled letters.
        texts = unicodedata2.normalize("NFKC", texts)
        if not fold_case:
            return texts
        return unicodedata2.normalize("NFKC", re.sub(IGNORABLE, "", texts.casefold()))

    def decompose(self, texts: str) -> str:
        return unicodedata2.normalize("NFD", texts)

    def reverse(self, texts: str) -> str:
        return texts[::-1]

    def strip(self, texts: str) -> str:
        return texts.strip(string.whitespace)

    def table(self, entries: Mapping[str, Value], absent: Value) -> Step:
        return lambda key: entries.get(key, absent)

    def translator(self, entries: Mapping[str, str]) -> Step:
        table = {ord(old): new for old, new in entries.items()}
        return lambda text: text.translate(table)

    def shorten_runs(self, texts: str, kind: str) -> str:
        stretched = rf"(?s)(.)\1{{{STRETCH - 1},}}"
        return re.sub(
            stretched, lambda run: run[1] if self.is_match(run[1], kind) else run[0], texts
        )

    def character(self, digits: str, base: int) -> str:
        code = int(digits, base)
        return "\ufffd" if 0xD800 <= code < 0xE000 or code > sys.maxunicode else chr(code)

    def segment(self, runs: str, cost: Step) -> str:
        if len(runs) > MAX_LETTERS:
            return runs
        # This is a Viterbi search. `best[n]` has the cost and the words of the cheapest split of
        # the first n letters.
        best = [(0.0, "")]
        for end in range(1, len(runs) + 1):
            least, cut = math.inf, 0
            for start, (so_far, _) in enumerate(best):
                known = cost(runs[start:end].lower())
                unknown = UNKNOWN_WORD_COST + UNKNOWN_LETTER_COST * (end - start)
                total = so_far + (known if known < unknown else unknown)
                if total < least:
                    least, cut = total, start
            best.append((least, f"{best[cut][1]} {runs[cut:end]}"))
        return best[-1][1]

    def correct(self, words: str, cost: Step, unstretched: Step) -> str:
        best = min(_corrections(words, unstretched), key=cost, default="")
        return best if cost(best) < math.inf else ""


def _corrections(word: str, unstretched: Step) -> Iterator[str]:
    """Yields the candidate spellings of a word, by the edits that `cleaning/spelling.py` lists."""
    for cut in range(1, len(word)):
        head, letter, following = word[:cut], word[cut], word[cut + 1 : cut + 2]
        is_repeat = letter == head[-1]
        if len(word) >= LEAST_TO_GUESS or letter == "*" or (is_repeat and letter == following):
            after = word[cut + 1 :] if letter == "*" else word[cut:]
            yield from [head + other + after for other in string.ascii_lowercase]
            yield head + following + letter + word[cut + 2 :]
            if is_repeat:
                yield unstretched(without_repeats(word))
