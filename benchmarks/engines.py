"""Shows how far the ONNX engine's answers are from the SavedModel's, on 5,000 validation texts.

Usage: python benchmarks/engines.py MODEL
"""

import sys

import numpy as np

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.sections import text_table

DATASETS, TEXTS_OF_EACH = ("davidson", "dynahate", "edos", "goemotions", "wikitalk"), 1000


def main() -> None:
    ours, theirs = (hatekeras.load(sys.argv[1], engine) for engine in ("onnx", "tensorflow"))
    gaps, agrees = {}, {}
    for name in DATASETS:
        texts = load_dataset(name).split("validation").texts
        texts = np.random.default_rng(0).permutation(texts)[:TEXTS_OF_EACH]
        one, other = ours.outputs(texts), theirs.outputs(texts)
        answer = "decision" if "decision" in one else "label"
        gaps[name] = np.abs(one["hate_score"] - other["hate_score"])
        agrees[name] = one[answer] == other[answer]
    gaps["all"], agrees["all"] = (np.concatenate(list(each.values())) for each in (gaps, agrees))
    rows = [
        [name, f"{gap.mean():.4f}", f"{gap.max():.3f}", f"{agrees[name].mean():.2%}"]
        for name, gap in gaps.items()
    ]
    print(text_table(["hate score", "mean gap", "largest", "same decision"], rows))


if __name__ == "__main__":
    main()
