"""Texts in which one word settles each of hate, insult and threat."""

import itertools

import numpy as np
import pandas as pd

import hatekeras

WORDS = {"label": "vermin", "insult": "fool", "threat": "stab"}
SETTINGS = {
    "head.filters": 8,
    "head.dropout": 0,
    "encoder.width": 8,
    "training.learning_rate": 0.02,
}


def rows(*columns, first=0):
    """Returns 400 rows, labelled in `columns` alone. Another `first` gives other texts."""
    frame = pd.DataFrame([*itertools.product([0, 1], repeat=3)] * 50, columns=list(WORDS))
    words = np.where(frame, list(WORDS.values()), ["people", "friend", "meet"])
    frame["text"] = [f"the {' '.join(row)} n{first + n}" for n, row in enumerate(words)]
    frame["label"] = frame["label"].map({0: "not_hateful", 1: "hateful"})
    return frame[["text", *columns]]


def train(workdir):
    """Trains on two files, of which neither labels everything."""
    files = [workdir / "hate.csv", workdir / "others.csv"]
    rows("label", "insult").to_csv(files[0], index=False)
    rows("threat", first=400).to_csv(files[1], index=False)
    options = {"name": "rude", "workdir": workdir, "epochs": 6, "settings": SETTINGS}
    hatekeras.fit("cnn0", files, attribute_column=["insult", "threat"], **options)
