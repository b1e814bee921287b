"""Makes a text read as it looks on screen.

It repairs mojibake, deletes colour codes and decorative marks, and reverses the text that follows a
right-to-left override (U+202E).
"""

from hatekeras.cleaning.colours import drop_colour_codes
from hatekeras.cleaning.decoration import MARKS, drop_decoration
from hatekeras.cleaning.mojibake import SEQUENCE, repair_mojibake
from hatekeras.cleaning.strings import Strings, Texts

_OVERRIDE = r"(?:\x{202E}|&#8238;|&#[xX]202[eE];)"
# A right-to-left override lasts until U+202C or the end of its line.
_OVERRIDDEN = r"\x{202E}[^\x{202C}\r\n]*"
_RIGHT_TO_LEFT = r"\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}\p{Nko}"
# This quick check lets most texts skip the rules, since no rule applies unless it matches.
_MAY_DIFFER = (
    rf"(?s).*(?:[\x02-\x04\x0f\x11\x16\x1b\x1d-\x1f\x9b§{MARKS}]|\p{{Latin}}\pM|{SEQUENCE}"
    rf"|{_OVERRIDE}|&#(?:8[12]\d|[xX]0*33.);|&(?:amp;)?(?:\w|#[[:xdigit:]]{{6}})\pL*[\p{{Lu}}&]"
    r"|&(?:amp;)?(?:\d|#[[:xdigit:]]{6})\pL|\^\d|\|c).*"
)


def as_displayed(strings: Strings, texts: Texts) -> Texts:
    """Returns the texts as displayed. Call it before sanitising, as it needs control characters."""

    def display(texts: Texts) -> Texts:
        # `rewriter` cannot handle U+0000 and U+0001. Sanitising would turn them into spaces anyway.
        texts = repair_mojibake(strings, strings.replace(texts, r"[\x00\x01]", " "))
        texts = drop_decoration(strings, drop_colour_codes(strings, texts))
        texts = strings.replace(texts, _OVERRIDE, "\u202e")
        return strings.rewriter(_OVERRIDDEN, reverse)(texts)

    def reverse(runs: Texts) -> Texts:
        """Reverses overridden text, unless it is mostly in a right-to-left script like Arabic."""
        letters = strings.replace(runs, r"\PL+", "")
        others = strings.replace(letters, f"[{_RIGHT_TO_LEFT}]+", "")
        is_changed = 2 * strings.length(others) > strings.length(letters)
        return strings.where(is_changed, strings.reverse(runs), runs)

    may_differ = strings.is_match(texts, _MAY_DIFFER)
    return strings.where(may_differ, strings.only_if(may_differ, texts, display), texts)
