"""Shows what 10,000 words and phrases in a policy add to the processor time of `predict`.

Usage: python benchmarks/policy_words.py MODEL
"""

import string
import sys
import time
from random import Random

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.sections import text_table

DATASETS, TEXTS_OF_EACH, ENTRIES = ("davidson", "wikitalk"), 1000, 10_000
# The two classifiers take turns, so that a change in the machine's load affects both.
TEXTS_A_TURN = 100
WARMUP_TEXTS = 300


def entries(rng: Random) -> list[str]:
    """Returns made-up words, and pairs of real ones that some of the texts contain."""
    real = " ".join(load_dataset("davidson").split("train").texts[:2000]).split()
    real = [word for word in real if word.isalpha()]
    found: set[str] = set()
    while len(found) < ENTRIES:
        made_up = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 10)))
        found.add(rng.choice([made_up, " ".join(rng.sample(real, 2))]))
    return sorted(found)


def main() -> None:
    rng = Random(0)
    words = entries(rng)
    policy = {"words": {"block": words[::2], "review": words[1::2]}}
    classifiers = [hatekeras.load(sys.argv[1], policy=each) for each in (None, policy)]
    # The first texts also pay for compiling the cleaning's patterns, which a process does once.
    for classifier in classifiers:
        classifier.predict(load_dataset("davidson").split("train").texts[-WARMUP_TEXTS:])
    rows = []
    for name in DATASETS:
        texts = rng.sample(list(load_dataset(name).split("validation").texts), TEXTS_OF_EACH)
        seconds = [0.0, 0.0]
        for start in range(0, len(texts), TEXTS_A_TURN):
            for index in rng.sample(range(2), 2):
                started = time.process_time()
                classifiers[index].predict(texts[start : start + TEXTS_A_TURN])
                seconds[index] += time.process_time() - started
        rows.append(
            [name, *(f"{each:.2f}" for each in seconds), f"{seconds[1] / seconds[0] - 1:+.1%}"]
        )
    print(text_table(["processor seconds", "no policy", f"{ENTRIES:,} entries", "change"], rows))


if __name__ == "__main__":
    main()
