"""Shows whether leaving out the explained words lowers a score more than leaving out random ones.

Usage: python benchmarks/explanations.py MODEL DATA [DATA ...]
"""

import argparse
import re
from random import Random

import numpy as np

import hatekeras
from hatekeras.data.loading import load_data
from hatekeras.files.tables.table import DataOptions
from hatekeras.scoring.explanation import PASSAGE_WORDS

TEXTS, WORDS = 200, 3


def without(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", nargs="+")
    arguments = parser.parse_args()
    rows = load_data(arguments.data, DataOptions(), "standard").split("validation")
    rng, classifier = Random(0), hatekeras.load(arguments.model)
    texts = [
        text for text in rows.texts[rows.is_hateful] if 8 <= len(text.split()) <= PASSAGE_WORDS
    ]
    texts = rng.sample(texts, min(TEXTS, len(texts)))
    results = classifier.predict(texts, explain=True)
    before = np.array([result.hate_score for result in results])
    print(f"{len(texts)} hateful validation texts, with a mean hate score of {before.mean():.3f}")
    for count in range(1, WORDS + 1):
        top, drawn = [], []
        for text, result in zip(texts, results, strict=True):
            spans = [(word.start, word.end) for word in result.explanation.words[:count]]
            words = [match.span() for match in re.finditer(r"\S+", text)]
            top.append(without(text, spans))
            drawn.append(without(text, rng.sample(words, len(spans))))
        for name, changed in (("explained", top), ("random", drawn)):
            falls = before - [result.hate_score for result in classifier.predict(changed)]
            margin = 1.96 * falls.std(ddof=1) / np.sqrt(len(falls))
            print(
                f"without {count} {name:9} word(s): it falls by {falls.mean():.3f} ± {margin:.3f}"
            )


if __name__ == "__main__":
    main()
