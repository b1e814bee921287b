"""Mnassri's and Zhou's cleaning steps, in an order in which none defeats another."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from hatekeras.recipes.schema import CleaningSettings
from hatekeras.text.entities import HtmlUnescaper
from hatekeras.text.hashtags import HashtagSplitter
from hatekeras.text.sanitising import sanitise

Step = Callable[[tf.Tensor], tf.Tensor]

# Only a link's own characters, so that words which follow with no space survive.
URL = r"(?i:https?://|\bwww\.|\bpic\.twitter\.com/)[-\w.~:/?#@!$&*+,;=%]*"
_EMAIL = r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
# Times, dates and percentages too, but not the digits inside a word.
_NUMBER = r"\b\d+(?:[.,:/-]\d+)*(?:%|(?i: ?[ap]m|st|nd|rd|th)?\b)"
_MENTION = r"\B@[\pL\pN_]+"
_EMOJI = r"[\p{So}\x{1F000}-\x{1FAFF}\x{FE0E}\x{FE0F}\x{20E3}]"
_FACE = r"(?:>?[:;=]['\-^]?(?:[()\[\]/\\|*$@]+|[DPpOo3]+)|[(][-']?[:;]|</?3+|[xX]D+|[-^Oo]_+[-^Oo])"
# Faces count only as words of their own: "note:Dave" and "x<3" hold none.
_EMOTICONS = rf"(?:^| )(?:{_FACE}+(?: |$))+"
_PUNCTUATION = r"[^\pL\pM\pN]+"
_STRETCH = 3


class Cleaner(tf.Module):
    """Sanitises a batch of raw strings, and runs the steps that are switched on.

    Args:
        settings: Which steps run.
        hashtag_words: The dictionary for splitting hashtags, commonest word first.
    """

    def __init__(self, settings: CleaningSettings, hashtag_words: Sequence[str] = ()) -> None:
        super().__init__()
        builders: dict[str, Callable[[], Step]] = {
            "unescape_html": HtmlUnescaper,
            "drop_urls": lambda: _dropping(URL),
            "drop_emails": lambda: _dropping(_EMAIL),
            "drop_mentions": lambda: _dropping(_MENTION),
            "drop_emoticons": lambda: _dropping(_EMOJI, _EMOTICONS),
            "drop_numbers": lambda: _dropping(_NUMBER),
            "split_hashtags": lambda: HashtagSplitter(hashtag_words),
            "lowercase": lambda: _lowercase,
            "shorten_stretched": lambda: _shorten_stretched,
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


def _shorten_stretched(texts: tf.Tensor) -> tf.Tensor:
    """Shortens each run of three or more of one letter to a single one."""
    # Patterns have no back-references, so runs are found among the code points.
    # The leading space keeps a run from reaching into the next text.
    characters = tf.strings.unicode_decode(" " + texts, "UTF-8")
    codes = characters.values
    starts_run = codes != tf.concat([[-1], codes], axis=0)[:-1]
    run = tf.cumsum(tf.cast(starts_run, tf.int32)) - 1
    run_length = tf.gather(tf.math.segment_sum(tf.ones_like(run), run), run)
    repeats = tf.where((run_length >= _STRETCH) & ~starts_run)
    repeated = tf.strings.unicode_encode(tf.gather(codes, repeats), "UTF-8")
    keep = tf.tensor_scatter_nd_update(
        tf.ones_like(starts_run), repeats, ~tf.strings.regex_full_match(repeated, r"\pL")
    )
    kept = tf.ragged.boolean_mask(characters, characters.with_values(keep))
    return tf.strings.unicode_encode(kept, "UTF-8")
