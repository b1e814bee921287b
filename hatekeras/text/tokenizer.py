"""What the front end needs of any tokenizer."""

import tensorflow as tf


class Tokenizer(tf.Module):
    """Turns sanitised strings into ragged tokens, which are ids or strings.

    Attributes:
        boundaries: The tokens that start and end each window, or none.
    """

    boundaries: tuple[int, ...] = ()

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        raise NotImplementedError

    def pack(self, tokens: tf.Tensor, mask: tf.Tensor) -> dict[str, tf.Tensor]:
        """Returns a network's inputs for a padded `(windows, length)` batch of tokens."""
        return {"token_ids": tokens, "padding_mask": mask}
