"""Shows what a ready model's early exits cost: the held texts that they let out, and ROC-AUC.

Usage: python benchmarks/exits.py MODEL [--rows N] [--data NAME]...
"""

import argparse
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.evaluation.audit.cases import load_suite
from hatekeras.files.tables.table import TableOptions
from hatekeras.rebuild.readings import COMMENT_SETS, HATE_SETS, ORDINARY_SETS
from hatekeras.sections import text_table

DATASETS = (*HATE_SETS, *COMMENT_SETS, "edos", "jigsaw", "davidson", *ORDINARY_SETS, "hatecheck")


def sample_of(name: str, most: int) -> tuple[list[str], dict[str, np.ndarray]]:
    """Returns a set's test texts, and the labels that it has for each column of scores."""
    if name.startswith("hatecheck"):
        cases = load_suite([name], TableOptions()).cases
        is_hateful = np.array([case.is_hateful for case in cases], float)
        return [case.text for case in cases], {"hate_score": is_hateful}
    rows = load_dataset(name).split("test")
    rows = rows.take(np.random.default_rng(0).permutation(len(rows))[:most])
    labels = {f"attribute_{attribute}": shares for attribute, shares in rows.attributes.items()}
    # No model scores cmv's only label, so it stands in for toxicity.
    if "personal_attack" in rows.attributes:
        labels["attribute_toxicity"] = rows.attributes["personal_attack"]
    return rows.texts.tolist(), {"hate_score": rows.is_hateful.astype(float), **labels}


def largest_fall(labels: dict[str, np.ndarray], whole: pd.DataFrame, fast: pd.DataFrame) -> str:
    falls = {}
    for name, shares in labels.items():
        is_known = ~np.isnan(shares)
        truth = shares[is_known] >= 0.5
        if 0 < truth.sum() < len(truth):
            before, after = (roc_auc_score(truth, each[name][is_known]) for each in (whole, fast))
            falls[f"{name}, with {truth.sum()} positives"] = before - after
    if not falls:
        return "-"
    worst = max(falls, key=falls.__getitem__)
    return f"{falls[worst]:.4f} ({worst})"


def compare(model: str, names: Sequence[str], most: int) -> str:
    with_exits = hatekeras.load(model)
    if not with_exits.uses_exits:
        raise SystemExit(f"{model} uses no early exits, so there is nothing to compare.")
    classifiers, rows = (with_exits.without_exits(), with_exits), []
    for name in names:
        texts, labels = sample_of(name, most)
        whole, fast = (each.predict_frame(texts) for each in classifiers)
        labels = {column: shares for column, shares in labels.items() if column in whole}
        is_held = whole["decision"] != "allow"
        let_out = is_held & (fast["decision"] == "allow")
        is_harmful = (np.array(list(labels.values())) >= 0.5).any(axis=0)
        counts = (len(texts), is_held.sum(), let_out.sum(), (let_out & is_harmful).sum())
        rows.append([name, *map(str, counts), largest_fall(labels, whole, fast)])
    header = ["test rows", "texts", "held", "let out", "of them harmful", "largest fall in ROC-AUC"]
    return text_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--rows", type=int, default=1000, help="The most rows of each dataset.")
    parser.add_argument("--data", action="append", help="A dataset, in place of the usual ones.")
    arguments = parser.parse_args()
    print(compare(arguments.model, arguments.data or DATASETS, arguments.rows))


if __name__ == "__main__":
    main()
