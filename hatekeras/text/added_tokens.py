"""Handles a Hugging Face tokenizer's `added_tokens`, as the `tokenizers` library does."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from hatekeras.pretrained.config import AddedToken
from hatekeras.text.subwords import SPACE
from hatekeras.text.tokenizers import Tokenizer

Tokenize = Callable[[tf.Tensor], tf.RaggedTensor]

# This byte marks the ends of each added token in a text. Valid UTF-8 never contains it.
_SEPARATOR = b"\xff"
_OUTER_SPACES = f"^[{SPACE}]+|[{SPACE}]+$"


class WithAddedTokens(Tokenizer):
    """Wraps `tokenizer`: an added token gets its own id, and `tokenizer` splits the other text."""

    reads_raw_text = True

    def __init__(self, tokenizer: Tokenizer, tokens: Sequence[AddedToken]) -> None:
        super().__init__()
        self._tokenizer, self.boundaries = tokenizer, tokenizer.boundaries
        self._raw = _Finder([token for token in tokens if not token.normalized], tf.identity)
        self._normalised = _Finder([t for t in tokens if t.normalized], tokenizer.normalise)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return self._raw(texts, lambda rest: self._normalised(rest, self._tokenizer))


class _Finder(tf.Module):
    """Finds `tokens` in texts, after applying `normalise` to both."""

    def __init__(
        self, tokens: Sequence[AddedToken], normalise: Callable[[tf.Tensor], tf.Tensor]
    ) -> None:
        super().__init__()
        spellings = normalise(tf.constant([token.content for token in tokens], tf.string)).numpy()
        # If several tokens have the same spelling after normalising, the first one wins.
        pairs = reversed(list(zip(spellings, tokens, strict=True)))
        spelt = {text: token for spelling, token in pairs if (text := _key(spelling, token))}
        # RE2 takes the first alternative that matches, so the longest comes first.
        longest_first = sorted(spelt, key=len, reverse=True)
        self._pattern = "|".join(_pattern_of(text, spelt[text]) for text in longest_first)
        self._normalise = normalise
        if spelt:
            ids = tf.constant([token.id for token in spelt.values()], tf.int32)
            initializer = tf.lookup.KeyValueTensorInitializer(list(spelt), ids)
            self._ids = tf.lookup.StaticHashTable(initializer, default_value=0)

    def __call__(self, texts: tf.Tensor, tokenize_rest: Tokenize) -> tf.RaggedTensor:
        if not self._pattern:
            return tokenize_rest(texts)
        rewrite = tf.constant(_SEPARATOR + rb"\0" + _SEPARATOR)
        marked = tf.strings.regex_replace(self._normalise(texts), self._pattern, rewrite)
        parts = tf.strings.split(marked, _SEPARATOR)
        # Each text was split at both ends of every added token, so its odd-numbered parts are the
        # added tokens.
        is_added = tf.ragged.range(parts.row_lengths()).values % 2 == 1
        ordinary = tokenize_rest(tf.where(is_added, "", parts.values))
        matches = tf.boolean_mask(parts.values, is_added)
        stripped = tf.strings.regex_replace(matches, _OUTER_SPACES, "")
        found = tf.where(stripped == "", matches, stripped)
        added = tf.RaggedTensor.from_row_lengths(self._ids[found], tf.cast(is_added, tf.int64))
        return parts.with_values(tf.concat([ordinary, added], axis=1)).merge_dims(1, 2)


def _key(spelling: bytes, token: AddedToken) -> str:
    """Returns a token's lookup key, which is its normalised spelling without outer spaces.

    A token that consists only of whitespace keeps its original spelling.
    """
    return token.content if token.content.isspace() else spelling.decode().strip()


def _pattern_of(text: str, token: AddedToken) -> str:
    spaces, escaped = f"[{SPACE}]*", "".join(rf"\x{{{ord(letter):X}}}" for letter in text)
    return (spaces if token.lstrip else "") + escaped + (spaces if token.rstrip else "")
