"""Replaces each emoji with its English name, since most vocabularies lack emoji."""

import re
from collections.abc import Mapping

import emoji
import tensorflow as tf

from hatekeras.text.ops import rewrite_matches, shorten_runs, string_table

# Variation selectors, joiners and tags. Sanitising has deleted the last two kinds.
_UNSEEN = "\ufe0e\ufe0f\u20e3\u200d\U000e0020-\U000e007f"


def emoji_names() -> dict[str, str]:
    """Returns Unicode's short names. A run stores them, as they vary with `emoji`'s version."""
    names: dict[str, str] = {}
    for sequence, entry in sorted(emoji.EMOJI_DATA.items(), key=lambda item: len(item[0])):
        seen = re.sub(f"[{_UNSEEN}]", "", sequence)
        if not seen.isascii() and seen not in "©®™":
            names.setdefault(seen, re.sub("[:_]+", " ", entry["en"]).strip())
    return names


class EmojiNamer(tf.Module):
    """Replaces emoji with names, longest match first. Three or more repeats count as one."""

    def __init__(self, names: Mapping[str, str]) -> None:
        super().__init__()
        self.names = string_table({sequence: f" {name} " for sequence, name in names.items()})
        self._any = "|".join(sorted(names, key=len, reverse=True))
        self._runs = f"[{''.join(sorted(set(''.join(names))))}]+"

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        texts = tf.strings.regex_replace(texts, f"[{_UNSEEN}]", "")
        return rewrite_matches(texts, self._runs, self._spell_out)

    def _spell_out(self, runs: tf.Tensor) -> tf.Tensor:
        return rewrite_matches(shorten_runs(runs, r"\S"), self._any, self.names.lookup)
