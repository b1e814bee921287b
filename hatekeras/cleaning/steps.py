"""The cleaning steps, ordered so that none removes what a later one needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from hatekeras.cleaning.deobfuscation import deobfuscator
from hatekeras.cleaning.emoji_naming import emoji_namer
from hatekeras.cleaning.enclosed import enclosed_letters
from hatekeras.cleaning.entities import html_unescaper
from hatekeras.cleaning.expansion import without_padding
from hatekeras.cleaning.markup import drop_markup
from hatekeras.cleaning.sanitising import drop_invisible
from hatekeras.cleaning.segmenting import hashtag_splitter, word_costs
from hatekeras.cleaning.spelling import spelling_mender
from hatekeras.cleaning.strings import Step, Strings, Texts
from hatekeras.recipes.schema import CleaningSettings

# Matches only URL characters, so that other text right after a link is kept.
URL = r"(?i:https?://|\bwww\.|\bpic\.twitter\.com/)[-\w.~:/?#@!$&*+,;=%]*"
_EMAIL = r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
# Also matches times, dates and percentages, but not digits inside a word.
_NUMBER = r"\b\d+(?:[.,:/-]\d+)*(?:%|(?i: ?[ap]m|st|nd|rd|th)?\b)"
_MENTION = r"\B@[\pL\pN_]+"
_EMOJI = r"[\p{So}\x{1F000}-\x{1FAFF}\x{FE0E}\x{FE0F}\x{20E3}]"
_FACE = r"(?:>?[:;=]['\-^]?(?:[()\[\]/\\|*$@]+|[DPpOo3]+)|[(][-']?[:;]|</?3+|[xX]D+|[-^Oo]_+[-^Oo])"
# An emoticon must stand between spaces, so "note:Dave" and "x<3" do not match.
_EMOTICONS = rf"(?:^| )(?:{_FACE}+(?: |$))+"
_PUNCTUATION = r"[^\pL\pM\pN]+"
# Three words or more in a name or an address are a message.
_PHRASE = r"\pL+(?:[-_]\pL{2,}){2,}|\pL\p{Ll}+(?:\p{Lu}\p{Ll}{2,}){2,}"


class Lexicon(NamedTuple):
    """What the steps look up.

    Attributes:
        words: The dictionary for hashtags, deobfuscation and spelling, commonest word first.
        emoji: The name of each emoji.
        pairs: Words that often follow one another, for spelling.
    """

    words: Sequence[str]
    emoji: Mapping[str, str]
    pairs: Sequence[str]


def cleaner(strings: Strings, settings: CleaningSettings, lexicon: Lexicon) -> Step:
    """Returns a step that sanitises raw bytes, and runs the steps that are switched on."""
    words, emoji, pairs = lexicon
    cost = cache(partial(word_costs, strings, words))
    builders: dict[str, Callable[[], Step]] = {
        "unescape_html": lambda: html_unescaper(strings),
        "drop_urls": lambda: _keeping_phrases(strings, URL),
        "drop_emails": lambda: _keeping_phrases(strings, _EMAIL),
        "undo_disguises": lambda: deobfuscator(strings, words, cost()),
        "drop_mentions": lambda: _keeping_phrases(strings, _MENTION),
        "mend_spelling": lambda: spelling_mender(strings, words, pairs, cost()),
        "name_emoji": lambda: emoji_namer(strings, emoji),
        "drop_emoticons": lambda: _dropping(strings, _EMOJI, _EMOTICONS),
        "drop_numbers": lambda: _dropping(strings, _NUMBER),
        "split_hashtags": lambda: hashtag_splitter(strings, cost()),
        "lowercase": lambda: strings.lower,
        # A word of one letter three times, such as "kkk", is not stretched.
        "shorten_stretched": lambda: strings.rewriter(
            r"\pL{4,}", partial(strings.shorten_runs, kind=r"\pL")
        ),
        "drop_punctuation": lambda: _dropping(strings, _PUNCTUATION),
    }
    steps = [build() for name, build in builders.items() if getattr(settings, name)]
    # An entity may stand for an enclosed letter, so it comes first.
    steps.insert(int(settings.unescape_html), enclosed_letters(strings))

    def as_it_stands(raw: Texts) -> Texts:
        spaced = strings.replace(drop_invisible(strings, raw), "[-@#_./:]", " ")
        return _single_spaced(strings, strings.lower(spaced) if settings.lowercase else spaced)

    def clean(data: Texts) -> Texts:
        raw = without_padding(strings, strings.decode(data))
        texts = drop_invisible(strings, drop_markup(strings, raw) if settings.drop_markup else raw)
        for step in steps:
            texts = step(texts)
        texts = _single_spaced(strings, texts)
        # What cleaning would erase altogether is read as it stands, or it would pass as empty.
        return texts + strings.only_if(texts == "", raw, as_it_stands)

    return clean


def _single_spaced(strings: Strings, texts: Texts) -> Texts:
    return strings.strip(strings.replace(texts, "  +", " "))


def _keeping_phrases(strings: Strings, pattern: str) -> Step:
    """Drops what matches, but for a phrase in it: `@go_back_home` becomes `go back home`."""

    def phrases(matches: Texts) -> Texts:
        found = strings.replace(matches, f"({_PHRASE})|.", r" \1 ")
        return strings.replace(strings.replace(found, r"(\p{Ll})(\p{Lu})", r"\1 \2"), "[-_]", " ")

    def rewrite(matches: Texts) -> Texts:
        has_phrase = strings.is_match(matches, f".*(?:{_PHRASE}).*")
        return strings.only_if(has_phrase, matches, phrases) + "  "

    return strings.rewriter(pattern, rewrite)


def _dropping(strings: Strings, *patterns: str) -> Step:
    def drop(texts: Texts) -> Texts:
        for pattern in patterns:
            texts = strings.replace(texts, pattern, " ")
        return texts

    return drop
