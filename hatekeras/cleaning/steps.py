"""The cleaning steps, ordered so that none removes what a later one needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from hatekeras.cleaning.deobfuscation import deobfuscator
from hatekeras.cleaning.displaying import as_displayed
from hatekeras.cleaning.emoji_naming import emoji_namer
from hatekeras.cleaning.enclosed import enclosed_letters
from hatekeras.cleaning.entities import html_unescaper
from hatekeras.cleaning.expansion import without_padding
from hatekeras.cleaning.markers import NEXT
from hatekeras.cleaning.markup import drop_markup
from hatekeras.cleaning.sanitising import drop_invisible
from hatekeras.cleaning.segmenting import hashtag_splitter, split_at_capitals, word_costs
from hatekeras.cleaning.spelling import spelling_mender
from hatekeras.cleaning.strings import Step, Strings, Texts
from hatekeras.recipes.schema import CleaningSettings

# This is the version of the cleaning rules. A SavedModel contains its cleaning, but an ONNX export
# does not, so the export records this number and is always cleaned by those rules. Version 1 has
# only one reading of a text, skips `as_displayed`, keeps names when it detects the language, and
# lowers İ as Unicode does.
READING_VERSION = 2

# The pattern matches only URL characters, so that other text right after a link is kept.
URL = r"(?i:https?://|\bwww\.|\bpic\.twitter\.com/)[-\w.~:/?#@!$&*+,;=%]*"
EMAIL = r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
# The pattern also matches times, dates and percentages, but not digits inside a word.
_NUMBER = r"\b\d+(?:[.,:/-]\d+)*(?:%|(?i: ?[ap]m|st|nd|rd|th)?\b)"
_MENTION = r"\B@[\pL\pN_]+"
_EMOJI = r"[\p{So}\x{1F000}-\x{1FAFF}\x{FE0E}\x{FE0F}\x{20E3}]"
_FACE = r"(?:>?[:;=]['\-^]?(?:[()\[\]/\\|*$@]+|[DPpOo3]+)|[(][-']?[:;]|</?3+|[xX]D+|[-^Oo]_+[-^Oo])"
# An emoticon must stand between spaces, so "note:Dave" and "x<3" do not match.
_EMOTICONS = rf"(?:^| )(?:{_FACE}+(?: |$))+"
_PUNCTUATION = rf"[^\pL\pM\pN{NEXT}]+"
_ADDRESSES = {"drop_urls": URL, "drop_emails": EMAIL, "drop_mentions": _MENTION}
# Three or more words in a mention or a link count as a message. The keys are reading versions.
_PHRASES = {
    1: r"\pL+(?:[-_]\pL{2,}){2,}|\pL\p{Ll}+(?:\p{Lu}\p{Ll}{2,}){2,}",
    2: r"\pL+(?:(?:[-_]\pL)*[-_]\pL{2,}){2,}|(?:I|\pL\p{Ll}+)(?:[AI]?\p{Lu}\p{Ll}{2,}){2,}",
}


class Lexicon(NamedTuple):
    """The word lists that the cleaning steps look words up in.

    Attributes:
        words: The dictionary for hashtags, deobfuscation and spelling, commonest word first.
        emoji: The name of each emoji.
        pairs: Words that often follow one another, for spelling.
    """

    words: Sequence[str]
    emoji: Mapping[str, str]
    pairs: Sequence[str]


class Steps:
    """Builds the steps that `settings` enables, once, so that their lookup tables are shared.

    Attributes:
        by_name: Every step in its order, with None for one that is off.
    """

    def __init__(
        self,
        strings: Strings,
        settings: CleaningSettings,
        lexicon: Lexicon,
        version: int = READING_VERSION,
    ) -> None:
        self.strings, self.settings, self.lexicon = strings, settings, lexicon
        self.version = version
        words, emoji, pairs = lexicon
        self.cost = cost = word_costs(strings, words)
        builders: dict[str, Callable[[], Step]] = {
            "unescape_html": lambda: html_unescaper(strings),
            # An HTML entity may stand for an enclosed letter, so entities are decoded first.
            "enclosed_letters": lambda: enclosed_letters(strings),
            "drop_urls": lambda: _dropping(strings, URL),
            "drop_emails": lambda: _dropping(strings, EMAIL),
            "undo_disguises": lambda: deobfuscator(
                strings, words, cost, spares_hashtags=version > 1
            ),
            "drop_mentions": lambda: _dropping(strings, _MENTION),
            "mend_spelling": lambda: spelling_mender(strings, words, pairs, cost),
            "name_emoji": lambda: emoji_namer(strings, emoji),
            "drop_emoticons": lambda: _dropping(strings, _EMOJI, _EMOTICONS),
            "drop_numbers": lambda: _dropping(strings, _NUMBER),
            "split_hashtags": lambda: hashtag_splitter(strings, cost),
            "lowercase": lambda: partial(_lower, strings) if version > 1 else strings.lower,
            # Only words of four or more letters are shortened, so that "kkk" stays as it is.
            "shorten_stretched": lambda: strings.rewriter(
                r"\pL{4,}", partial(strings.shorten_runs, kind=r"\pL")
            ),
            "drop_punctuation": lambda: _dropping(strings, _PUNCTUATION),
        }
        self.by_name = {
            name: build() if getattr(settings, name, True) else None
            for name, build in builders.items()
        }

    def raw_if_erased(self, cleaned: Texts, raw: Texts) -> Texts:
        """Falls back to the raw text's words if cleaning left nothing, which would pass unread."""
        strings = self.strings

        def barely_cleaned(raw: Texts) -> Texts:
            spaced = strings.replace(drop_invisible(strings, raw), "[-@#_./:]", " ")
            spaced = strings.lower(spaced) if self.settings.lowercase else spaced
            return single_spaced(strings, spaced)

        return cleaned + strings.only_if(cleaned == "", raw, barely_cleaned)


def cleaner(steps: Steps) -> Step:
    """Returns a step from raw bytes to one cleaned text each. `reader` gives every reading."""
    strings = steps.strings
    sequence = [
        _keeping_phrases(strings, _ADDRESSES[name], steps.version) if name in _ADDRESSES else step
        for name, step in steps.by_name.items()
        if step
    ]

    def clean(data: Texts) -> Texts:
        raw = without_padding(strings, strings.decode(data))
        raw = as_displayed(strings, raw) if steps.version > 1 else raw
        texts = drop_markup(strings, raw) if steps.settings.drop_markup else raw
        texts = drop_invisible(strings, texts)
        for step in sequence:
            texts = step(texts)
        return steps.raw_if_erased(single_spaced(strings, texts), raw)

    return clean


def single_spaced(strings: Strings, texts: Texts) -> Texts:
    return strings.strip(strings.replace(texts, "  +", " "))


def _lower(strings: Strings, texts: Texts) -> Texts:
    # Unicode lowers the Turkish İ to an i and a combining dot, which tokenizers split a word at.
    return strings.lower(strings.replace(texts, "İ", "i"))


def _keeping_phrases(strings: Strings, pattern: str, version: int) -> Step:
    """Returns a step that drops each match, except for any phrase in it.

    For example, `@go_back_home` becomes `go back home`.
    """
    phrase = _PHRASES[version]

    def phrases(matches: Texts) -> Texts:
        found = strings.replace(matches, f"({phrase})|.", r" \1 ")
        found = strings.replace(found, r"(\p{Ll})(\p{Lu})", r"\1 \2")
        found = split_at_capitals(strings, found) if version > 1 else found
        return strings.replace(found, "[-_]", " ")

    def rewrite(matches: Texts) -> Texts:
        has_phrase = strings.is_match(matches, f".*(?:{phrase}).*")
        return strings.only_if(has_phrase, matches, phrases) + "  "

    return strings.rewriter(pattern, rewrite)


def _dropping(strings: Strings, *patterns: str) -> Step:
    def drop(texts: Texts) -> Texts:
        for pattern in patterns:
            texts = strings.replace(texts, pattern, " ")
        return texts

    return drop
