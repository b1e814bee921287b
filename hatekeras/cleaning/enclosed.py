"""Turns circled, squared and flag letters, which Unicode classes as symbols, into plain ones."""

import string

import emoji

from hatekeras.cleaning.strings import Step, Strings, Texts

# Each code point is the "A" of one enclosed alphabet. The last alphabet is the regional indicators,
# pairs of which are shown as flags.
_ALPHABETS = (0x249C, 0x24B6, 0x24D0, 0x1F110, 0x1F130, 0x1F150, 0x1F170, 0x1F1E6)
_LETTERS = {
    chr(start + index): letter
    for start in _ALPHABETS
    for index, letter in enumerate(string.ascii_lowercase)
}
_ANY = "".join(f"{chr(start)}-{chr(start + 25)}" for start in _ALPHABETS)
_FLAGS = "|".join(sorted(name for name in emoji.EMOJI_DATA if "🇦" <= name[0] <= "🇿"))


def enclosed_letters(strings: Strings) -> Step:
    """Returns a step that converts each run of enclosed letters, unless the run is all flags."""
    translate = strings.translator(_LETTERS)

    def spell(runs: Texts) -> Texts:
        plain = translate(strings.replace(runs, r"\x{FE0F}", ""))
        return strings.where(strings.is_match(runs, f"(?:{_FLAGS})+"), runs, plain)

    return strings.rewriter(rf"(?:[{_ANY}]\x{{FE0F}}?)+", spell)
