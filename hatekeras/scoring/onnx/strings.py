"""The operations of `cleaning/strings.py` on one Python string, with RE2 itself."""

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

# The code points that NFKC_Casefold deletes, as a class for any library's patterns.
IGNORABLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Most matches are common words, so what becomes of the latest short ones is remembered.
_REMEMBERED, _REMEMBERED_BYTES = 20_000, 32
_AS_SPACE = "hatekeras.space"
codecs.register_error(_AS_SPACE, lambda error: (" ", error.end))


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    # The binding is twice as fast on bytes as on strings.
    return re2.compile(pattern.encode(), options)


@cache
def _expander(replacement: str) -> Callable[[bytes, Any], bytes]:
    first, *rest = replacement.encode().split(b"\\")
    if not rest:
        return lambda found, match: first
    parts = [(int(part[:1]), part[1:]) for part in rest]
    return lambda found, match: first + b"".join([(match[n] or b"") + after for n, after in parts])


def _substitute(text: str, pattern: str, change: Callable[[bytes, Any], bytes]) -> str:
    """Does the work of the binding's `sub` in half its time."""
    data, done = text.encode(), 0
    pieces: list[bytes] = []
    for match in _compiled(pattern).finditer(data):
        start, end = match.span()
        pieces += data[done:start], change(data[start:end], match)
        done = end
    return (b"".join(pieces) + data[done:]).decode() if pieces else text


class PlainStrings:
    length = staticmethod(len)

    def decode(self, data: bytes) -> str:
        return data[:MAX_TEXT_BYTES].decode(errors=_AS_SPACE)

    def redecode(self, texts: str) -> str:
        return self.decode(bytes(BYTE_OF[char] for char in texts))

    def replace(self, texts: str, pattern: str, replacement: str) -> str:
        return _substitute(texts, pattern, _expander(replacement)) if texts else texts

    def rewriter(self, pattern: str, rewrite: Step, *, in_words: bool = False) -> Step:
        def afresh(match: bytes) -> bytes:
            return rewrite(match.decode()).encode()

        remembered = lru_cache(_REMEMBERED)(afresh)

        def change(found: bytes, match: Any) -> bytes:
            return remembered(found) if len(found) <= _REMEMBERED_BYTES else afresh(found)

        def step(text: str) -> str:
            return _substitute(text, pattern, change) if text else text

        remembered_word = lru_cache(_REMEMBERED)(step)

        def word_by_word(text: str) -> str:
            # Looking a word up is several times as fast as a match in RE2's binding.
            words = text.split(" ")
            return " ".join(
                [remembered_word(w) if len(w) <= _REMEMBERED_BYTES else step(w) for w in words]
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
        # Python's own tables are older than TensorFlow's, and lack some styled letters.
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
        return re.sub(stretched, lambda run: run[self.is_match(run[1], kind)], texts)

    def character(self, digits: str, base: int) -> str:
        code = int(digits, base)
        return "\ufffd" if 0xD800 <= code < 0xE000 or code > sys.maxunicode else chr(code)

    def segment(self, runs: str, cost: Step) -> str:
        if len(runs) > MAX_LETTERS:
            return runs
        # For each number of letters, the cost and the words of their best split.
        best = [(0.0, "")]
        for end in range(1, len(runs) + 1):
            least, cut = math.inf, 0
            for start, (so_far, _) in enumerate(best):
                known = cost(runs[start:end].lower())
                unknown = UNKNOWN_WORD_COST + UNKNOWN_LETTER_COST * (end - start)
                if (total := so_far + (known if known < unknown else unknown)) < least:
                    least, cut = total, start
            best.append((least, f"{best[cut][1]} {runs[cut:end]}"))
        return best[-1][1]

    def correct(self, words: str, cost: Step, unstretched: Step) -> str:
        best = min(_slips(words, unstretched), key=cost, default="")
        return best if cost(best) < math.inf else ""


def _slips(word: str, unstretched: Step) -> Iterator[str]:
    for cut in range(1, len(word)):
        head, letter, following = word[:cut], word[cut], word[cut + 1 : cut + 2]
        is_repeat = letter == head[-1]
        if len(word) >= LEAST_TO_GUESS or letter == "*" or (is_repeat and letter == following):
            after = word[cut + (letter == "*") :]
            yield from [head + other + after for other in string.ascii_lowercase]
            yield head + following + letter + word[cut + 2 :]
            if is_repeat:
                yield unstretched(without_repeats(word))
