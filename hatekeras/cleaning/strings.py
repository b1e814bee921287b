"""The string operations that cleaning is written in. Each engine has its own set."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

# For TensorFlow, a vector of strings. For the other engine, one string. Either takes `+` and `==`.
Texts = Any
Step = Callable[[Texts], Texts]
Value = TypeVar("Value", float, str)

# How many repeats of a character `shorten_runs` collapses.
STRETCH = 3
# The byte that each character stands for in Latin-1 or in Windows-1252.
BYTE_OF = {
    char: byte
    for byte in range(256)
    for char in chr(byte) + bytes([byte]).decode("cp1252", errors="ignore")
}


class Strings(Protocol):
    """Each operation treats every text alone. Patterns are RE2's, and never match an empty text."""

    def decode(self, data: Any) -> Texts:
        """Cuts bytes to the size limit, and turns each invalid sequence into a space."""

    def redecode(self, texts: Texts) -> Texts:
        """Reads characters of `BYTE_OF` as the bytes of UTF-8, and decodes those."""

    def replace(self, texts: Texts, pattern: str, replacement: str) -> Texts: ...

    def rewriter(self, pattern: str, rewrite: Step, *, in_words: bool = False) -> Step:
        """Returns a step that passes each match in sanitised texts through `rewrite`.

        `in_words` promises that no match has a space or an anchor, which an engine may exploit.
        """

    def is_match(self, texts: Texts, pattern: str) -> Any:
        """Whether the whole text matches. An empty one never does."""

    def where(self, condition: Any, if_true: Any, if_false: Any) -> Any: ...

    def only_if(self, condition: Any, texts: Texts, step: Step) -> Texts:
        """Runs a costly step where `condition` holds, and gives an empty string elsewhere."""

    def length(self, texts: Texts) -> Any:
        """Counts characters."""

    def lower(self, texts: Texts, *, only_ascii: bool = False) -> Texts: ...

    def normalise(self, texts: Texts, *, fold_case: bool = False) -> Texts:
        """Applies Unicode's NFKC, or its NFKC_Casefold."""

    def decompose(self, texts: Texts) -> Texts:
        """Applies Unicode's NFD."""

    def reverse(self, texts: Texts) -> Texts: ...

    def strip(self, texts: Texts) -> Texts: ...

    def table(self, entries: Mapping[str, Value], absent: Value) -> Step:
        """Returns a step that looks each text up."""

    def translator(self, entries: Mapping[str, str]) -> Step:
        """Returns a step that replaces each character that `entries` has."""

    def shorten_runs(self, texts: Texts, kind: str) -> Texts:
        """Collapses `STRETCH` or more repeats of a character that matches `kind` to one."""

    def character(self, digits: Texts, base: Any) -> Texts:
        """Reads up to seven lower-case digits as a code point. An invalid one gives U+FFFD."""

    def segment(self, runs: Texts, cost: Step) -> Texts:
        """Splits letters into their cheapest words, as `segmenting.py` describes."""

    def correct(self, words: Texts, cost: Step, unstretched: Step) -> Texts:
        """Returns the cheapest word that is one slip away, as `spelling.py` describes, or ""."""
