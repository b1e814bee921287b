"""Word embeddings that start from noise, over the words of the training texts."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import keras
import tensorflow as tf

from hatekeras.limits import batches
from hatekeras.models.encoders import parts
from hatekeras.pretrained.checkpoint import Checkpoint
from hatekeras.recipes.schema import EncoderSettings
from hatekeras.text.words import WordSplitter, WordTokenizer

_WORDS = "words.txt"


def _write_assets(
    checkpoint: Checkpoint, settings: EncoderSettings, texts: Iterable[str], assets: Path
) -> None:
    counts: Counter[bytes] = Counter()
    for batch in batches(texts, len):
        counts.update(WordSplitter()(tf.constant(batch)).values.numpy())
    ranked = sorted(counts, key=lambda word: (-counts[word], word))[: settings.max_words]
    kept = (word.decode() for word in ranked if counts[word] >= settings.min_count)
    parts.write_list(assets / _WORDS, kept)


def _build(settings: EncoderSettings, assets: Path) -> parts.Encoder:
    tokenizer = WordTokenizer(parts.read_list(assets / _WORDS))
    token_ids, mask = parts.ids_input(), parts.mask_input()
    sequence = keras.layers.Embedding(tokenizer.size, settings.width, name="words")(token_ids)
    return parts.Encoder(
        tokenizer,
        {"token_ids": token_ids, "padding_mask": mask},
        parts.Encoded.with_mean(keras.layers.Dropout(settings.dropout)(sequence), mask),
    )


WORDS = parts.EncoderBuilder(_write_assets, _build)
