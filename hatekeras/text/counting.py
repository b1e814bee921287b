"""Builds a vocabulary from texts, leaving out tokens that occur in only a few of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import tensorflow as tf

from hatekeras.data.duplicates import duplicate_key
from hatekeras.limits import batches, to_bytes

Split = Callable[[tf.Tensor], tf.RaggedTensor]

# Past this many distinct tokens, the rarer half is dropped, which bounds the memory.
_MAX_DISTINCT_TOKENS = 10_000_000


def count_tokens(
    texts: Iterable[str], tokens: Iterable[Sequence[str]], min_texts: int
) -> Counter[str]:
    """Counts the tokens found in at least `min_texts` texts. Duplicates count as one text.

    Args:
        texts: The raw texts.
        tokens: The tokens of each text.
    """
    counts: Counter[str] = Counter()
    texts_with_token: dict[str, tuple[int, ...]] = {}
    for text, own in zip(texts, tokens, strict=True):
        counts.update(own)
        key = hash(duplicate_key(text))
        for token in own:
            if len(known := texts_with_token.get(token, ())) < min_texts and key not in known:
                texts_with_token[token] = (*known, key)
        if len(counts) > _MAX_DISTINCT_TOKENS:
            counts = Counter(dict(counts.most_common(_MAX_DISTINCT_TOKENS // 2)))
            texts_with_token = {token: texts_with_token[token] for token in counts}
    return Counter(
        {token: n for token, n in counts.items() if len(texts_with_token[token]) == min_texts}
    )


def tokens_of(texts: Iterable[str], split: Split) -> Iterator[list[str]]:
    for batch in batches(map(to_bytes, texts), len):
        for tokens in split(tf.constant(batch)).numpy():
            yield [token.decode() for token in tokens]


def commonest(counts: Counter[str], most: int, min_count: int = 1) -> list[str]:
    ranked = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:most]
    return [token for token in ranked if counts[token] >= min_count]
