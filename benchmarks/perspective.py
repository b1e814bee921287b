"""Compares a model's toxicity with the Perspective scores that wikitalk's authors recorded."""

import sys

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.data.entries import read_entry
from hatekeras.files.downloads import find_local


def main() -> None:
    corpus, (form,) = load_dataset("wikitalk"), read_entry("wikitalk").splits["all"]
    table = pd.concat(pd.read_csv(find_local(file.path)) for file in form.files)
    held_out = table[corpus.splits != "train"]
    model = hatekeras.load(sys.argv[1])
    ours = model.outputs(held_out["text"])["attributes"][:, model.attributes.index("toxicity")]
    theirs, labels = held_out["api"].to_numpy(), held_out["label"]
    print(f"{len(ours):,} comments, {labels.sum()} of them labelled toxic")
    print(f"Rank correlation {spearmanr(ours, theirs).statistic:.2f}")
    for name, scores in (("ours", ours), ("Perspective", theirs)):
        print(f"{name}: median {np.median(scores):.3f}, AUC {roc_auc_score(labels, scores):.3f}")
    print("threshold, Perspective flags, we flag, both; our threshold that flags as many, both")
    for threshold in (0.3, 0.5, 0.7, 0.8):
        flagged, own = theirs >= threshold, ours >= threshold
        matched = np.sort(ours)[-flagged.sum()]
        both = (flagged & (ours >= matched)).sum()
        print(threshold, flagged.sum(), own.sum(), (flagged & own).sum(), f"{matched:.2f}", both)


if __name__ == "__main__":
    main()
