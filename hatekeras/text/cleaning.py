"""The cleaning steps, ordered so that none removes what a later one needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import tensorflow as tf

from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.deobfuscation import Deobfuscator
from hatekeras.text.emoji_naming import EmojiNamer
from hatekeras.text.enclosed import EnclosedLetters
from hatekeras.text.entities import HtmlUnescaper
from hatekeras.text.markup import drop_markup
from hatekeras.text.ops import rewrite_matches, shorten_runs
from hatekeras.text.sanitising import drop_invisible, valid_utf8
from hatekeras.text.segmenting import HashtagSplitter, Segmenter
from hatekeras.text.spelling import SpellingMender

Step = Callable[[tf.Tensor], tf.Tensor]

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


class Cleaner(tf.Module):
    """Sanitises a batch of raw strings, and runs the steps that are switched on.

    Args:
        settings: Which steps run.
        words: The dictionary for hashtags, deobfuscation and spelling, commonest word first.
        emoji: The name of each emoji.
        pairs: Words that often follow one another, for spelling.
    """

    def __init__(
        self,
        settings: CleaningSettings,
        words: Sequence[str] = (),
        emoji: Mapping[str, str] | None = None,
        pairs: Sequence[str] = (),
    ) -> None:
        super().__init__()
        segmenter = cache(partial(Segmenter, words))
        builders: dict[str, Callable[[], Step]] = {
            "unescape_html": HtmlUnescaper,
            "drop_urls": lambda: _keeping_phrases(URL),
            "drop_emails": lambda: _keeping_phrases(_EMAIL),
            "undo_disguises": lambda: Deobfuscator(words, segmenter()),
            "drop_mentions": lambda: _keeping_phrases(_MENTION),
            "mend_spelling": lambda: SpellingMender(words, pairs, segmenter()),
            "name_emoji": lambda: EmojiNamer(emoji or {}),
            "drop_emoticons": lambda: _dropping(_EMOJI, _EMOTICONS),
            "drop_numbers": lambda: _dropping(_NUMBER),
            "split_hashtags": lambda: HashtagSplitter(segmenter()),
            "lowercase": lambda: _lowercase,
            "shorten_stretched": lambda: _shorten_stretched,
            "drop_punctuation": lambda: _dropping(_PUNCTUATION),
        }
        self._settings, self._enclosed = settings, EnclosedLetters()
        steps = {name: build() for name, build in builders.items() if getattr(settings, name)}
        # An entity may stand for an enclosed letter, so it comes first.
        self._unescape = steps.pop("unescape_html", tf.identity)
        self._steps = list(steps.values())

    @property
    def is_off(self) -> bool:
        return not any(getattr(self._settings, name) for name in CleaningSettings.model_fields)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        raw = valid_utf8(texts)
        texts = drop_invisible(drop_markup(raw) if self._settings.drop_markup else raw)
        texts = self._enclosed(self._unescape(texts))
        for step in self._steps:
            texts = step(texts)
        texts = _single_spaced(texts)
        # What cleaning would erase altogether is read as it stands, or it would pass as empty.
        erased = tf.where(texts == "", raw, "")
        words = _single_spaced(_dropping("[-@#_./:]")(drop_invisible(erased)))
        return texts + (_lowercase(words) if self._settings.lowercase else words)


def _single_spaced(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.strip(tf.strings.regex_replace(texts, "  +", " "))


def _keeping_phrases(pattern: str) -> Step:
    """Drops what matches, but for a phrase in it: `@go_back_home` becomes `go back home`."""

    def phrases(matches: tf.Tensor) -> tf.Tensor:
        found = tf.strings.regex_replace(matches, f"({_PHRASE})|.", r" \1 ")
        return _dropping("[-_]")(tf.strings.regex_replace(found, r"(\p{Ll})(\p{Lu})", r"\1 \2"))

    return lambda texts: rewrite_matches(texts, pattern, phrases)


def _shorten_stretched(texts: tf.Tensor) -> tf.Tensor:
    # A word of one letter three times, such as "kkk", is not stretched.
    return rewrite_matches(texts, r"\pL{4,}", partial(shorten_runs, kind=r"\pL"))


def _dropping(*patterns: str) -> Step:
    def drop(texts: tf.Tensor) -> tf.Tensor:
        for pattern in patterns:
            texts = tf.strings.regex_replace(texts, pattern, " ")
        return texts

    return drop


def _lowercase(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.lower(texts, "utf-8")
