"""Scores a model on one held-out split of the public datasets and the model-written texts."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy

import numpy as np
import pandas as pd

from hatekeras.data.catalog import load_dataset
from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.evaluation.audit.cases import load_suite
from hatekeras.evaluation.audit.probes import measure_cases
from hatekeras.evaluation.audit.results import Cases
from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.evaluation.calibration.temperature import Scores
from hatekeras.files.tables.table import TableOptions
from hatekeras.rebuild.cues import states_own_risk
from hatekeras.rebuild.detecting import Languages
from hatekeras.rebuild.distress import passage
from hatekeras.rebuild.pools import POOLS
from hatekeras.rebuild.readings import HATE_SETS, Known
from hatekeras.rebuild.teachers import Teacher
from hatekeras.rebuild.written import QUOTED_SETS, filled, quotable, read_written

# An attribute with no calibrated threshold counts as present at this score or above.
LIKELY = 0.5
WRITTEN = "written texts"
# For each attribute that can hold a comment, this names the datasets that have positive examples,
# and the label that marks them in each.
EXAMPLES = {
    "threat": {"edos": "sexist_threat", "jigsaw": "threat"},
    "self_harm": {"cssrs": "writer_at_risk"},
    "sexual_explicit": {"sbic": "sexual_explicit"},
}
_RESAMPLES = 1000


def resamples(truth: np.ndarray) -> Iterator[np.ndarray]:
    """Yields the row indices of each bootstrap resample, stratified by `truth`."""
    rng, sides = np.random.default_rng(0), [np.flatnonzero(truth), np.flatnonzero(~truth)]
    for _ in range(_RESAMPLES):
        yield np.concatenate([rng.choice(side, len(side)) for side in sides])


def as_two_classes(scores: pd.Series) -> Scores:
    """Turns one score for each row into two-class probabilities, `(1 - score, score)`."""
    return np.column_stack([1 - scores, scores])


def is_held(rows: pd.DataFrame, calibration: Calibration, cause: str | None = None) -> np.ndarray:
    """Whether each scored row would be held, which means sent to review or blocked.

    With `cause`, such as "hate" or "threat", only that output's threshold counts.
    """
    held = np.zeros(len(rows), bool) if cause else rows["unreadable"].to_numpy()
    for rule in calibration.every:
        output = rule.attribute or "hate"
        if cause in (None, output):
            held = held | (rule.thresholds.level(np, rows[output].to_numpy()) > 0)
    return held


def _sample(rows: Corpus, most: int | None) -> Corpus:
    """Returns the `most` rows whose texts have the lowest hashes, so every model gets the same."""
    return rows.take(np.sort(np.argsort(key_hashes(rows.texts), kind="stable")[:most]))


class HeldOut:
    """A model and a held-out split, whose rows are scored on demand.

    The texts are scored whole, unlike the training texts, which `pools.py` cuts into excerpts.

    Args:
        sampled: The most rows to take of each dataset that it names.
        languages: The languages to read the texts with, in place of the model's own.
    """

    def __init__(
        self,
        model: Teacher,
        split: str,
        calibration: Calibration | None = None,
        sampled: Mapping[str, int] | None = None,
        languages: Languages | None = None,
    ) -> None:
        self.model, self.split, self.calibration = model, split, calibration
        self.sampled, self.languages = dict(sampled or {}), languages
        self._rows: dict[str, pd.DataFrame] = {}

    def without(self, codes: Sequence[str]) -> "HeldOut":
        """Returns the same rows, scored as if the model did not read the languages in `codes`."""
        other = copy(self)
        other.languages = self.languages and self.languages.without(codes)
        return other

    def rows(self, name: str) -> pd.DataFrame:
        """Returns a dataset's `text`, `source` and `is_civil`, and its labels as `true_NAME`.

        `name` may be a part of a dataset, as in `RebuildConfig.languages`.
        """
        if name not in self._rows:
            dataset, _, part = name.partition("/")
            rows = load_dataset(dataset).split(self.split)
            if part:
                rows = rows.take(np.array([i.startswith(f"{dataset}:{part}-") for i in rows.ids]))
            rows = _sample(rows, self.sampled.get(dataset))
            known = POOLS[name](rows) if name in POOLS else Known()
            columns = {
                "text": rows.texts,
                "source": name,
                "is_civil": known.is_civil,
                "hate_target": known.hate,
                "true_class": np.array([*rows.task.classes, None])[rows.labels],
                "true_hate": rows.is_hateful,
                **{f"true_{attribute}": shares for attribute, shares in rows.attributes.items()},
            }
            self._rows[name] = pd.DataFrame(columns)
        return self._rows[name]

    def scored(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Adds the model's uncalibrated outputs, and `unreadable`."""
        scores = self.model.scores(rows["text"])
        scores["unreadable"] = scores["unreadable"] >= 0.5
        if self.languages:
            scores = self.languages.applied(rows["text"], scores)
        return rows.reset_index(drop=True).join(scores)

    def table(self, name: str) -> pd.DataFrame:
        return self.scored(self.rows(name))

    def hate_scores(self, texts: Sequence[str]) -> Scores:
        return np.asarray(self.scored(pd.DataFrame({"text": list(texts)}))["hate"])

    def are_flagged(self, hate_scores: Scores | pd.Series) -> np.ndarray:
        """Whether each hate score is high enough for the comment to be held."""
        assert self.calibration is not None
        return self.calibration.thresholds.level(np, np.asarray(hate_scores)) > 0

    def flags(self, texts: list[str]) -> np.ndarray:
        return self.are_flagged(self.hate_scores(texts))

    def cases(self, name: str) -> Cases | None:
        """Scores a HateCheck suite. It is a test set, so on any other split this returns None."""
        if self.split != "test":
            return None
        suite = load_suite([name], TableOptions())
        return measure_cases(suite, self.flags([case.text for case in suite.cases]), None)

    def civil(self, *names: str) -> pd.DataFrame:
        rows = pd.concat(map(self.rows, names))
        return self.scored(rows[rows["is_civil"]])

    def comments(self, name: str) -> pd.DataFrame:
        """Returns scored rows with `is_harm`: toxic, or hateful if toxicity has no labels."""
        rows = self.rows(name)
        if "true_toxicity" not in rows:
            unknown = np.float32(np.nan)
            return self.scored(rows.assign(is_harm=rows["true_hate"], true_toxicity=unknown))
        rows = rows.dropna(subset="true_toxicity")
        return self.scored(rows.assign(is_harm=rows["true_toxicity"] >= 0.5))

    def harmless(self, names: Sequence[str]) -> pd.DataFrame:
        """Returns the rows that no rater found toxic. A set that labels only hate has none."""
        parts = [table[table["true_toxicity"] == 0] for table in map(self.comments, names)]
        parts = [each for each in parts if len(each)]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()

    def labelled(self, names: Sequence[str] = HATE_SETS) -> pd.DataFrame:
        """Returns scored rows, without HateXplain's "offensive" class, which may be hate or not."""
        rows = pd.concat(map(self.rows, names))
        return self.scored(rows[rows["true_class"] != "offensive"])

    def examples(self, attribute: str, source: str) -> pd.DataFrame:
        """Returns an attribute's positive examples from a dataset or the model-written texts."""
        if source == WRITTEN:
            written = self.written_in("en")
            return written[written["label"] == attribute]
        rows = self.rows(source)
        rows = rows[rows[f"true_{EXAMPLES[attribute][source]}"] >= 0.5]
        if source == "cssrs":
            rows = rows.assign(text=rows["text"].map(passage))
            rows = rows[states_own_risk(rows["text"])]
        return self.scored(rows)

    def written_in(self, language: str) -> pd.DataFrame:
        """Returns scored model-written texts. Each `{quote}` is filled with hate of this split."""
        quotes = []
        if language in QUOTED_SETS:
            rows = self.rows(QUOTED_SETS[language])
            quotes = quotable(rows, rows["hate_target"].astype(float), language)
        return self.scored(filled(read_written(self.split, language), quotes, self.split))
