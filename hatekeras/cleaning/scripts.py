"""Flags texts in writing systems (scripts) that a model was not trained on."""

from collections.abc import Sequence
from typing import Any

from hatekeras.cleaning.strings import Strings, Texts

# A text is unreadable once this share or this number of its letters are in other scripts.
_FOREIGN_PERCENT, _FOREIGN_LETTERS = 25, 20
# Up to this many isolated foreign letters are ignored as symbols, as in an emoticon or a formula.
# More than that may spell a word.
_MOST_SIGNS = 4
# Unicode counts small capitals and upside-down letters as Latin, but no vocabulary has them.
_FANCY = r"\x{1D00}-\x{1D2B}ꜰꜱɪʀɴɢʜʟʏʙɐɔǝɟƃɥɾʞɯɹʇʌʍʎ"
_FANCY_PERCENT, _FANCY_LETTERS = 40, 2


def in_other_script(strings: Strings, texts: Texts, scripts: Sequence[str]) -> Any:
    """Whether too much of each sanitised text is outside `scripts`, such as `["Latin"]`."""
    own = "".join(rf"\p{{{name}}}" for name in scripts)
    # Look-alike letters inside a word of a known script are obfuscation, not another language.
    alike = rf"[{own}\p{{Cyrillic}}\p{{Greek}}\p{{Armenian}}]*"
    texts = strings.replace(texts, r"\pM", "")
    foreign = strings.replace(texts, rf"(?:{alike}[{own}]{alike}|[\PL\p{{Common}}])+", " ")
    # In Chinese and Korean, one letter can be a word.
    signs = count_without(strings, foreign, r"\pL{2,}|[ \p{Han}\p{Hangul}]")
    count = count_without(strings, foreign, " ") - strings.where(signs <= _MOST_SIGNS, signs, 0)
    letters = count_without(strings, texts, r"\PL+")
    fancy = count_without(strings, texts, f"[^{_FANCY}]+")
    is_much = (100 * count >= _FOREIGN_PERCENT * letters) | (count >= _FOREIGN_LETTERS)
    is_fancy = (100 * fancy > _FANCY_PERCENT * letters) & (fancy > _FANCY_LETTERS)
    return ((count > 0) & is_much) | is_fancy


def count_without(strings: Strings, texts: Texts, others: str) -> Any:
    return strings.length(strings.replace(texts, others, ""))
