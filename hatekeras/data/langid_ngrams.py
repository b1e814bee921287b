"""Extracts character n-gram statistics for language detection from py3langid's model."""

import base64
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from hatekeras.data.ngram_profiles import LONGEST_NGRAM, MAX_COST, STEPS_PER_NAT, NgramProfiles

CODES = (
    "en", "es", "pt", "de", "fr", "it", "nl", "pl", "tr", "id", "vi", "ro", "sv", "da", "no",
    "fi", "cs", "sk", "hu", "hr", "sl", "ca", "tl", "sw", "af", "sq", "lt", "lv", "et", "eu",
    "is", "ms", "cy", "ga", "so", "ar", "fa", "ur", "hi", "mr", "ne", "bn", "ta", "ru", "uk",
    "bg", "sr", "el", "he", "th", "ko", "ja", "zh",
)  # fmt: skip
# The Unicode name of every letter in the languages of `_CODES` starts with one of these prefixes.
_LETTERS = (
    "LATIN SMALL", "CYRILLIC SMALL", "GREEK SMALL", "ARABIC", "DEVANAGARI", "BENGALI", "TAMIL",
    "HEBREW", "THAI", "HANGUL", "HIRAGANA", "KATAKANA", "CJK",
)  # fmt: skip


@cache
def ngram_profiles() -> NgramProfiles:
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    rows = {ngram: row for ngram, row in _features(model) if _is_part_of_a_word(ngram)}
    logs = model.nb_ptc[np.ix_(list(rows.values()), list(map(model.nb_classes.index, CODES)))]
    costs = np.minimum(logs.max(axis=1, keepdims=True) - logs.astype(np.float32), MAX_COST)
    packed = base64.b64encode(np.rint(STEPS_PER_NAT * costs).astype(np.uint8).tobytes())
    return NgramProfiles(codes=CODES, ngrams=tuple(rows), packed_costs=packed.decode())


def _features(model: LanguageIdentifier) -> Iterator[tuple[str, int]]:
    """Yields each of the model's n-grams with its row in the weight matrix.

    py3langid stores the n-grams only as a state machine over bytes. A breadth-first search recovers
    each n-gram as the shortest path to its state.
    """
    moves, paths, found = np.asarray(model.tk_nextmove).reshape(-1, 256), {0: b""}, {-1}
    queue = [0]
    for state in queue:
        feature = model.tk_output[state]
        if feature not in found:
            found.add(feature)
            yield paths[state].decode(errors="replace"), feature
        for byte, following in enumerate(moves[model.tk_row[state]].tolist()):
            if following not in paths:
                paths[following] = paths[state] + bytes([byte])
                queue.append(following)


def _is_part_of_a_word(ngram: str) -> bool:
    letters = ngram.strip(" ").replace("'", "")
    is_known = all(
        unicodedata.name(each, "").startswith(_LETTERS) and unicodedata.category(each)[0] in "LM"
        for each in letters
    )
    return is_known and bool(letters) and len(ngram) <= LONGEST_NGRAM and "  " not in ngram
