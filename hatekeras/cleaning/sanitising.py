"""Turns any bytes into valid text without control characters, which the other steps need."""

from typing import Any

from hatekeras.cleaning.strings import Strings, Texts

# Control characters become spaces. After a NUL, several TensorFlow ops drop the rest of a text.
_BLANK = r"\p{Cc}\x{FFFD}"
# The pattern skips a single ordinary space, which needs no change, since each match costs time.
_BLANKS = rf"[{_BLANK}\p{{Z}}]{{2,}}|[{_BLANK}]|[^\PZ ]"


def sanitise(strings: Strings, data: Any) -> Texts:
    """Cuts texts to the size limit, and leaves valid UTF-8 with no control characters."""
    return drop_invisible(strings, strings.decode(data))


def drop_invisible(strings: Strings, texts: Texts) -> Texts:
    """Deletes zero-width and private-use characters. Controls and separators become spaces."""
    return strings.replace(strings.replace(texts, r"[\p{Cf}\p{Co}]", ""), _BLANKS, " ")
