"""The interface of every tokenizer, and BERT's WordPiece."""

from collections.abc import Sequence

import tensorflow as tf
import tensorflow_text

from hatekeras.limits import MAX_TEXT_BYTES
from hatekeras.pretrained.config import TokenizerSettings
from hatekeras.pretrained.subwords import CHINESE, PUNCTUATION


class Tokenizer(tf.Module):
    """Turns sanitised strings into ragged tokens, which are ids or strings.

    Attributes:
        boundaries: The ids that start and end each window, such as [CLS] and [SEP], if any.
        reads_raw_text: Whether it can take unsanitised text, because it treats control characters
            and spacing as the original tokenizer does.
    """

    boundaries: tuple[int, ...] = ()
    reads_raw_text = False

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        raise NotImplementedError

    def normalise(self, texts: tf.Tensor) -> tf.Tensor:
        """Returns the texts as they are just before they are split into words."""
        return texts

    def pack(self, tokens: tf.Tensor, mask: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns a network's inputs for a padded `(windows, length)` batch of tokens."""
        return {"token_ids": tokens, "padding_mask": mask}


class WordPieceTokenizer(Tokenizer):
    """Turns sanitised strings into ragged ids, without the start and end tokens.

    Args:
        vocabulary: The tokens, in the order of their ids.
        lowercase: Whether to fold case, as an uncased BERT expects.
        strip_accents: Whether to drop accents. Defaults to `lowercase`.
        exact: Whether to give the same ids as transformers for any text. Otherwise an uncased
            tokenizer also applies NFKC, which maps a full-width or bold letter to a plain one.
        published: An imported classifier's settings. With them, this class splits words itself,
            since TF.text always splits Chinese, and limits a word's bytes instead of its
            characters.
    """

    def __init__(
        self,
        vocabulary: Sequence[str],
        lowercase: bool,
        strip_accents: bool | None = None,
        exact: bool = False,
        published: TokenizerSettings | None = None,
    ) -> None:
        super().__init__()
        self._lowercase, self.reads_raw_text = lowercase, exact
        self._strip_accents = lowercase if strip_accents is None else strip_accents
        self._folds = lowercase and self._strip_accents and not exact
        self.boundaries = (vocabulary.index("[CLS]"), vocabulary.index("[SEP]"))
        # For an imported classifier, this class splits words itself, and makes each of these
        # characters (punctuation, and perhaps Chinese) a word. With None, TF.text splits them.
        self._standalone_characters: str | None = None
        if published:
            self._standalone_characters = PUNCTUATION + (
                CHINESE if published.tokenize_chinese_chars else ""
            )
        self._tokenizer = tensorflow_text.FastBertTokenizer(
            _without_repeats(vocabulary),
            token_out_type=tf.int32,
            # BERT turns a word of over 100 characters into [UNK], which would let abuse typed
            # without spaces go unread. So that limit applies only where the ids must match the
            # transformers library's. For an imported classifier, `__call__` applies it instead,
            # since TF.text counts bytes and not characters.
            max_bytes_per_word=100 if exact and not published else MAX_TEXT_BYTES,
            no_pretokenization=bool(published),
            lower_case_nfd_strip_accents=self._folds,
        )

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = self.normalise(texts)
        if not self._standalone_characters:
            return self._tokenizer.tokenize(texts)
        spaced = tf.strings.regex_replace(texts, f"[{self._standalone_characters}]", r" \0 ")
        words = tf.strings.split(tf.strings.regex_replace(spaced, "[^ ]{101,}", "[UNK]"))
        return words.with_values(self._tokenizer.tokenize(words.values)).merge_dims(1, 2)

    def normalise(self, texts: tf.Tensor) -> tf.Tensor:
        if self.reads_raw_text:
            texts = tf.strings.regex_replace(texts, r"[\t\n\r\p{Z}]", " ")
            texts = tf.strings.regex_replace(texts, r"[\p{C}\x{FFFD}]", "")
        # TF.text has one switch for lower-casing, stripping accents and NFKC. If that is off, the
        # first two are done here.
        if self._strip_accents and not self._folds:
            decomposed = tensorflow_text.normalize_utf8(texts, "NFD")
            texts = tf.strings.regex_replace(decomposed, r"\p{Mn}", "")
        if self._lowercase and not self._folds:
            # Unicode gives a Σ at the end of a word a special lower-case form, but the transformers
            # library always uses the ordinary one. Replace it first, to get the same ids.
            texts = tf.strings.regex_replace(texts, "Σ", "σ") if self.reads_raw_text else texts
            texts = tf.strings.lower(texts, "utf-8")
        return texts


def _without_repeats(vocabulary: Sequence[str]) -> list[str]:
    # TF.text rejects the duplicate tokens that some vocabularies have. As in BERT's own
    # reader, the last occurrence wins.
    last = {token: index for index, token in enumerate(vocabulary)}
    return [
        token if token and last[token] == index else f"[repeat{index}]"
        for index, token in enumerate(vocabulary)
    ]
