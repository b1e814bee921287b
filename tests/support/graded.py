"""Texts of five levels, each with an exact share of hate, so that decisions have exact answers."""

import pandas as pd

import hatekeras

HATE_SHARES = {"kind": 0.0, "blunt": 0.1, "harsh": 0.5, "cruel": 0.9, "vile": 1.0}
TEXTS = [f"a {level} post" for level in HATE_SHARES]
SETTINGS = {"encoder.word_ngrams": [1], "encoder.character_ngrams": []}


def rows(first=0):
    """Returns 200 rows of each level. Another `first` gives other texts with the same scores."""
    listed = [
        (f"a {level} post {level[0]}{first + n}", "hateful" if n < 200 * share else "not_hateful")
        for n in range(200)
        for level, share in HATE_SHARES.items()
    ]
    return pd.DataFrame(listed, columns=["text", "label"])


def train(workdir):
    rows().to_csv(workdir / "graded.csv", index=False)
    hatekeras.fit(
        "ngrams", workdir / "graded.csv", name="graded", workdir=workdir, settings=SETTINGS
    )
