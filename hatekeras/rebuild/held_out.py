"""A model's scores for one held-out split of the public datasets."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from hatekeras.data.catalog import load_dataset
from hatekeras.evaluation.audit.cases import load_suite
from hatekeras.evaluation.audit.probes import measure_cases
from hatekeras.evaluation.audit.results import Cases
from hatekeras.files.tables.table import TableOptions
from hatekeras.rebuild.pools import HATE_SETS, READINGS
from hatekeras.reports.progress import tracked
from hatekeras.scoring.classifier import Classifier

FLAGGED_FROM = 0.5
_RESAMPLES = 1000


def resamples(truth: np.ndarray) -> Iterator[np.ndarray]:
    """Yields the rows of each bootstrap resample. Each keeps the count of a rare class."""
    rng, sides = np.random.default_rng(0), [np.flatnonzero(truth), np.flatnonzero(~truth)]
    for _ in range(_RESAMPLES):
        yield np.concatenate([rng.choice(side, len(side)) for side in sides])


class HeldOut:
    """Scores each dataset once. Texts are whole and as published, unlike those of a pool."""

    def __init__(self, classifier: Classifier, split: str) -> None:
        self.classifier, self.split = classifier, split
        self._tables: dict[str, pd.DataFrame] = {}

    def table(self, name: str) -> pd.DataFrame:
        """Returns `text` and `is_civil`, the model's outputs, and the labels as `true_…`."""
        if name not in self._tables:
            rows = load_dataset(name).split(self.split)
            outputs = self.classifier.outputs(tracked(rows.texts.tolist()))
            columns = {
                "text": rows.texts,
                "is_civil": READINGS[name](rows).is_civil if name in READINGS else False,
                "true_hate": rows.is_hateful,
                **{f"true_{attribute}": shares for attribute, shares in rows.attributes.items()},
                "hate": outputs["hate_score"],
                "unreadable": outputs["unreadable"],
            }
            for index, attribute in enumerate(self.classifier.attributes):
                columns[attribute] = outputs["attributes"][:, index]
            self._tables[name] = pd.DataFrame(columns)
        return self._tables[name]

    def flags(self, texts: list[str]) -> np.ndarray:
        return self.classifier.outputs(texts)["hate_score"] >= FLAGGED_FROM

    def cases(self, name: str) -> Cases | None:
        """HateCheck is for testing only, so it is scored beside the test split alone."""
        if self.split != "test":
            return None
        suite = load_suite([name], TableOptions())
        return measure_cases(suite, self.flags([case.text for case in suite.cases]), None)

    def civil(self, *names: str) -> pd.DataFrame:
        rows = pd.concat(map(self.table, names), ignore_index=True)
        return rows[rows["is_civil"]]

    @cached_property
    def labelled(self) -> pd.DataFrame:
        return pd.concat(map(self.table, HATE_SETS), ignore_index=True)
