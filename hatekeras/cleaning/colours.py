"""Deletes the codes that terminals, IRC and games show as colours and styles."""

from hatekeras.cleaning.strings import Strings, Texts

_ANSI = r"(?:\x1b\[|\x9b)[0-9;:]*[mK]"
_IRC_COLOUR = r"\x03(?:\d{1,2}(?:,\d{1,2})?)?|\x04[[:xdigit:]]{6}(?:,[[:xdigit:]]{6})?"
_IRC_STYLE = r"[\x02\x0f\x11\x16\x1d-\x1f]"
# A single style character may be a stray separator, so most kinds count as IRC codes only in twos.
_HAS_IRC = rf"(?s).*(?:\x03\d|\x04[[:xdigit:]]{{6}}|[\x02\x0f]|{_IRC_STYLE}.*{_IRC_STYLE}).*"

# Quake writes colours as "^1". That is also an exponent, so it counts only before a word.
_HAS_CARET_CODES = r"(?s).*\^\d\pL{3}.*"
_WARCRAFT = r"\|c[[:xdigit:]]{8}"
# Chat apps show shortcodes such as ":clap:" as emoji.
_SHORTCODE = r"<a?:\w+:\d+>|:[a-z_][a-z0-9_+-]+:"

# Minecraft writes a colour or a style as "§" or "&", followed by one of these codes.
_CODE = "(?:[0-9a-fk-orx]|#[[:xdigit:]]{6})"
# Legal references such as "§4", "§12a" and "§4ff" must not match. They have no letter right after
# the sign, and no word right after the digit.
_HAS_SECTION_CODES = (
    r"(?s).*§(?:[a-fk-orxA-FK-OR](?:\pL|§)|#[[:xdigit:]]{6}|\d(?:\pL{3}|\p{Lu}\p{Ll}|\pL?§)).*"
)
_AMPERSAND = "&(?:amp;)?"
# The ampersands in HTML entities and in URLs are not colour codes.
_NOT_A_CODE = r"&(?:[a-zA-Z][a-zA-Z0-9]+|#\d+);|https?://\S+"
# These forms, such as "&cHello", do not occur in ordinary writing, so they are surely codes.
# Ambiguous ones, such as "cats &dogs", are left to `without_possible_codes`.
_SURE_AMPERSAND = (
    rf"(?:^|\s){_AMPERSAND}(?:{_CODE}\p{{Lu}}|\d\pL{{4}}|#[[:xdigit:]]{{6}}\pL)"
    rf"|{_AMPERSAND}{_CODE}\pL?{_AMPERSAND}{_CODE}\pL"
)


def drop_colour_codes(strings: Strings, texts: Texts) -> Texts:
    """Deletes the codes. Call it before sanitising, as some codes are control characters."""
    texts = strings.replace(texts, _ANSI, "")
    for has_codes, code in (
        (_HAS_IRC, f"{_IRC_COLOUR}|{_IRC_STYLE}"),
        (_HAS_SECTION_CODES, f"§(?i:{_CODE})"),
        (_HAS_CARET_CODES, r"\^\d"),
        (f"(?s).*{_WARCRAFT}.*", rf"{_WARCRAFT}|\|r"),
    ):
        is_coloured = strings.is_match(texts, has_codes)
        texts = strings.where(is_coloured, strings.replace(texts, code, ""), texts)
    prose = strings.replace(texts, rf"(&amp;)|{_NOT_A_CODE}", r"\1")
    is_sure = strings.is_match(prose, f"(?s).*(?:{_SURE_AMPERSAND}).*")
    plain = strings.replace(texts, f"&amp;{_CODE}|({_NOT_A_CODE})|&{_CODE}", r"\1")
    return strings.where(is_sure, plain, texts)


def without_possible_codes(strings: Strings, texts: Texts) -> Texts:
    """Returns a second reading of each text without its ambiguous codes, or "" if it has none.

    `&dogs` becomes `ogs`, as if `&d` were a colour code. A shortcode such as `:clap:` becomes a
    space.
    """
    may_have = strings.is_match(texts, rf"(?s).*(?:&{_CODE}\pL+(?:[^\pL;=].*)?|(?:{_SHORTCODE}).*)")

    def without(texts: Texts) -> Texts:
        plain = strings.replace(texts, f"({_NOT_A_CODE})|&{_CODE}", r"\1")
        plain = strings.replace(plain, _SHORTCODE, " ")
        return strings.where(plain == texts, "", plain)

    return strings.only_if(may_have, texts, without)
