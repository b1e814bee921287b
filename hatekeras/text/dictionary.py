"""Builds the lists of words that cleaning looks up, from the training texts."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from hatekeras.cleaning.segmenting import MAX_WORDS, zipf_share
from hatekeras.text.counting import count_tokens

_COMMON_PAIRS = 40_000


def rank_words(texts: Collection[str], vocabulary: Sequence[str], min_texts: int) -> list[str]:
    """Builds the word list for splitting hashtags and correcting spelling, commonest word first.

    Args:
        texts: The training texts, which supply slang.
        vocabulary: An encoder's tokens, commonest first, which supply ordinary words.
        min_texts: How many distinct texts must contain a word that the vocabulary lacks.
    """
    proses = (re.sub(r"[#@&]\w+|https?://\S+|['’]", "", text.lower()) for text in texts)
    counts = count_tokens(texts, (re.findall(r"[^\W\d_]+", prose) for prose in proses), min_texts)
    total = counts.total()
    shares = Counter({word: count / total for word, count in counts.items() if count > 1})
    # Skip single letters, which a vocabulary lists first regardless of their frequency.
    words = (token.lower() for token in vocabulary if token.isalpha() and len(token) > 1)
    for rank, word in enumerate(dict.fromkeys(words), start=1):
        shares[word] += zipf_share(rank)  # type: ignore[assignment]
    return [word for word, _ in shares.most_common(MAX_WORDS)]


def common_pairs(texts: Collection[str], min_texts: int) -> list[str]:
    """Lists the word bigrams found in at least `min_texts` distinct texts, commonest first."""

    def pairs(text: str) -> list[str]:
        phrases = re.findall(r"\b[a-z]+(?: [a-z]+)+\b", text.lower())
        return [" ".join(pair) for phrase in phrases for pair in pairwise(phrase.split())]

    counts = count_tokens(texts, map(pairs, texts), min_texts)
    return [pair for pair, count in counts.most_common(_COMMON_PAIRS) if count > 1]
