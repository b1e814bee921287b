"""The string operations that the cleaning steps use. Each engine implements them.

TensorFlow's implementation is in `text/strings.py`, and the ONNX engine's in
`scoring/onnx/strings.py`.
"""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

# `Texts` is a vector of strings in TensorFlow, and one `str` in the ONNX engine. Both support `+`
# and `==`.
Texts = Any
Step = Callable[[Texts], Texts]
Value = TypeVar("Value", float, str)

# `shorten_runs` collapses a character that is repeated at least this many times.
STRETCH = 3
# This maps each character to the byte that encodes it in Latin-1 or in Windows-1252.
BYTE_OF = {
    char: byte
    for byte in range(256)
    for char in chr(byte) + bytes([byte]).decode("cp1252", errors="ignore")
}


class Strings(Protocol):
    """Element-wise string operations. Patterns use RE2's syntax, and never match an empty text."""

    def decode(self, data: Any) -> Texts:
        """Cuts bytes to the size limit, and turns each invalid sequence into a space."""

    def redecode(self, texts: Texts) -> Texts:
        """Undoes mojibake: maps characters to bytes by `BYTE_OF`, and decodes those as UTF-8."""

    def replace(self, texts: Texts, pattern: str, replacement: str) -> Texts: ...

    def rewriter(self, pattern: str, rewrite: Step, *, in_words: bool = False) -> Step:
        """Returns a step that replaces each match in sanitised texts with `rewrite(match)`.

        `in_words` promises that the pattern has no anchor and never matches a space, so that an
        engine may cache the result for each word.
        """

    def is_match(self, texts: Texts, pattern: str) -> Any:
        """Whether the whole text matches. An empty one never does."""

    def where(self, condition: Any, if_true: Any, if_false: Any) -> Any: ...

    def only_if(self, condition: Any, texts: Texts, step: Step) -> Texts:
        """Runs a costly step only where `condition` is true, and gives "" elsewhere."""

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
        """Returns a step that looks each text up in `entries`, with `absent` as the default."""

    def translator(self, entries: Mapping[str, str]) -> Step:
        """Returns a step that maps single characters by `entries`, like `str.translate`."""

    def shorten_runs(self, texts: Texts, kind: str) -> Texts:
        """Collapses `STRETCH` or more repeats of a character that matches `kind` to one."""

    def character(self, digits: Texts, base: Any) -> Texts:
        """Returns the character whose code point is `digits` in `base`, or U+FFFD if invalid.

        `digits` has up to seven digits, in lower case.
        """

    def segment(self, runs: Texts, cost: Step) -> Texts:
        """Splits a run of letters into its likeliest words, as `segmenting.py` describes."""

    def correct(self, words: Texts, cost: Step, unstretched: Step) -> Texts:
        """Returns the commonest word that is one typo away (see `spelling.py`), or ""."""
