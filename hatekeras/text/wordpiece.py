"""BERT's tokenizer."""

from collections.abc import Sequence

import tensorflow as tf
import tensorflow_text

from hatekeras.text.tokenizer import Tokenizer


class WordPieceTokenizer(Tokenizer):
    """Turns sanitised strings into ragged ids, without the start and end tokens.

    Args:
        vocabulary: The tokens, in the order of their ids.
        lowercase: Whether to fold case and strip accents, as an uncased BERT expects.
    """

    def __init__(self, vocabulary: Sequence[str], *, lowercase: bool) -> None:
        super().__init__()
        self.boundaries = (vocabulary.index("[CLS]"), vocabulary.index("[SEP]"))
        self._tokenizer = tensorflow_text.FastBertTokenizer(
            _without_repeats(vocabulary),
            token_out_type=tf.int32,
            lower_case_nfd_strip_accents=lowercase,
        )

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        return self._tokenizer.tokenize(texts)


def _without_repeats(vocabulary: Sequence[str]) -> list[str]:
    # TF.text refuses the repeated tokens that some vocabularies have. As in BERT's own
    # reader, the last one counts.
    last = {token: index for index, token in enumerate(vocabulary)}
    return [
        token if token and last[token] == index else f"[repeat{index}]"
        for index, token in enumerate(vocabulary)
    ]
