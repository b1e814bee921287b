"""The cleaning steps, ordered so that none removes what a later one needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import tensorflow as tf

from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.deobfuscation import Deobfuscator
from hatekeras.text.emoji_naming import EmojiNamer
from hatekeras.text.entities import HtmlUnescaper
from hatekeras.text.ops import shorten_runs
from hatekeras.text.sanitising import sanitise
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
            "drop_urls": lambda: _dropping(URL),
            "drop_emails": lambda: _dropping(_EMAIL),
            "undo_disguises": lambda: Deobfuscator(words, segmenter()),
            "drop_mentions": lambda: _dropping(_MENTION),
            "mend_spelling": lambda: SpellingMender(words, pairs, segmenter()),
            "name_emoji": lambda: EmojiNamer(emoji or {}),
            "drop_emoticons": lambda: _dropping(_EMOJI, _EMOTICONS),
            "drop_numbers": lambda: _dropping(_NUMBER),
            "split_hashtags": lambda: HashtagSplitter(segmenter()),
            "lowercase": lambda: _lowercase,
            "shorten_stretched": lambda: partial(shorten_runs, kind=r"\pL"),
            "drop_punctuation": lambda: _dropping(_PUNCTUATION),
        }
        self.steps = [
            builders[name]() for name in CleaningSettings.model_fields if getattr(settings, name)
        ]

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        texts = sanitise(texts)
        for step in self.steps:
            texts = step(texts)
        return tf.strings.strip(tf.strings.regex_replace(texts, "  +", " "))


def _dropping(*patterns: str) -> Step:
    def drop(texts: tf.Tensor) -> tf.Tensor:
        for pattern in patterns:
            texts = tf.strings.regex_replace(texts, pattern, " ")
        return texts

    return drop


def _lowercase(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.lower(texts, "utf-8")
