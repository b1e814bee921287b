"""Deletes the codes that terminals, IRC and games show as colours and styles."""

from hatekeras.cleaning.strings import Strings, Texts

_ANSI = r"(?:\x1b\[|\x9b)[0-9;:]*[mK]"
_IRC_COLOUR = r"\x03(?:\d{1,2}(?:,\d{1,2})?)?|\x04[[:xdigit:]]{6}(?:,[[:xdigit:]]{6})?"
_IRC_STYLE = r"[\x02\x0f\x11\x16\x1d-\x1f]"
# A lone control character is more likely a stray separator, which is read as a space.
_HAS_IRC = rf"(?s).*(?:\x03\d|\x04[[:xdigit:]]{{6}}|[\x02\x0f]|{_IRC_STYLE}.*{_IRC_STYLE}).*"

# Quake's "^1" is a power unless a word follows it.
_HAS_CARET_CODES = r"(?s).*\^\d\pL{3}.*"
_WARCRAFT = r"\|c[[:xdigit:]]{8}"
# Chats show these as emoji.
_SHORTCODE = r"<a?:\w+:\d+>|:[a-z_][a-z0-9_+-]+:"

_CODE = "(?:[0-9a-fk-orx]|#[[:xdigit:]]{6})"
# A law's "§4", "§12a" and "§4ff" have no letter after the sign, and no word after the digit.
_HAS_SECTION_CODES = (
    r"(?s).*§(?:[a-fk-orxA-FK-OR](?:\pL|§)|#[[:xdigit:]]{6}|\d(?:\pL{3}|\p{Lu}\p{Ll}|\pL?§)).*"
)
_AMPERSAND = "&(?:amp;)?"
# An entity and a link have ampersands of their own.
_NOT_A_CODE = r"&(?:[a-zA-Z][a-zA-Z0-9]+|#\d+);|https?://\S+"
# "cats &dogs" and "rock&roll" could be codes too, but none of these is ordinary writing.
_SURE_AMPERSAND = (
    rf"(?:^|\s){_AMPERSAND}(?:{_CODE}\p{{Lu}}|\d\pL{{4}}|#[[:xdigit:]]{{6}}\pL)"
    rf"|{_AMPERSAND}{_CODE}\pL?{_AMPERSAND}{_CODE}\pL"
)


def drop_colour_codes(strings: Strings, texts: Texts) -> Texts:
    """Takes decoded texts that still have their control characters."""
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
    """Reads `&dogs` as a colour code and `ogs`, and `:clap:` as an emoji that only fills a gap.

    Gives an empty string if there is no such code.
    """
    may_have = strings.is_match(texts, rf"(?s).*(?:&{_CODE}\pL+(?:[^\pL;=].*)?|(?:{_SHORTCODE}).*)")

    def without(texts: Texts) -> Texts:
        plain = strings.replace(texts, f"({_NOT_A_CODE})|&{_CODE}", r"\1")
        plain = strings.replace(plain, _SHORTCODE, " ")
        return strings.where(plain == texts, "", plain)

    return strings.only_if(may_have, texts, without)
