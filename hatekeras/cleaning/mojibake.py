"""Repairs UTF-8 that was read as Latin-1 or Windows-1252: `cafÃ©` becomes `café`."""

from hatekeras.cleaning.strings import BYTE_OF, Strings, Texts

CONTINUATION = f"[{''.join(char for char, byte in BYTE_OF.items() if 0x80 <= byte < 0xC0)}]"
SEQUENCE = f"(?:[Â-ß]{CONTINUATION}|[à-ï]{CONTINUATION}{{2}}|[ð-ô]{CONTINUATION}{{3}})"
# Correct text can look like mojibake when one of these characters follows an accented letter, as in
# „Fuß“, "voilà »" and the Czech "Úžas".
_AFTER_LETTER = "[’”“‘…»«›‹–—\xa0\xad®™°²³´ŠšŽžŒœ]"
# Most mojibake starts with "Ã", but upper-case Portuguese words such as "IRMÃ" really end in it.
_SHOUTED = r"[A-Z]{2}Ã[…”»]\B"
_REAL_TEXT = f"(?:[Æ-ÏÒ-ßà-áã-îñ-ô]{_AFTER_LETTER}+|[ÄÅ][”“…»«]|{_SHOUTED})"


def repair_mojibake(strings: Strings, texts: Texts) -> Texts:
    """Decodes each run of mojibake again, unless the run could also be correct text."""

    def repair(runs: Texts) -> Texts:
        return strings.where(strings.is_match(runs, _REAL_TEXT), runs, strings.redecode(runs))

    return strings.rewriter(f"{_SHOUTED}|{SEQUENCE}+", repair)(texts)
