"""Turns HTML entities back into their characters."""

import html
from html.entities import html5

from hatekeras.cleaning.markers import MARKERS
from hatekeras.cleaning.sanitising import drop_invisible
from hatekeras.cleaning.strings import Step, Strings, Texts

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});"


def html_unescaper(strings: Strings) -> Step:
    """Decodes `&amp;`, `&#128514;` and `&#x27;`. An unknown name stays as it is."""
    entries = {f"&{name}": text for name, text in html5.items() if name.endswith(";")}
    # The HTML standard reads the numbers 128 to 159 as Windows-1252, not as Unicode code points.
    entries |= {f"&#{code};": html.unescape(f"&#{code};") for code in range(128, 160)}
    named = strings.table(entries, "")

    def number(entities: Texts) -> Texts:
        entities = strings.lower(entities, only_ascii=True)
        base = strings.where(strings.is_match(entities, "&#x.*"), 16, 10)
        characters = strings.character(strings.replace(entities, "[^0-9a-f]", ""), base)
        return strings.replace(characters, f"[{MARKERS}]", " ")

    def decode(entities: Texts) -> Texts:
        known, is_number = named(entities), strings.is_match(entities, "&#.*")
        other = strings.where(is_number, strings.only_if(is_number, entities, number), entities)
        return strings.where(known != "", known, other)

    unescape = strings.rewriter(_ENTITY, decode)
    return lambda texts: drop_invisible(strings, unescape(texts))
