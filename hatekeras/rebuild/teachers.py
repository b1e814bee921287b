"""Scores texts with a teacher model, and caches the scores on disk by the hash of each text."""

import logging
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from scipy.special import expit, logit

from hatekeras.api.load import load
from hatekeras.api.locating import open_run
from hatekeras.data.duplicates import key_hashes
from hatekeras.files.atomic import replacing_file
from hatekeras.rebuild.detecting import with_shifts
from hatekeras.runs.exits import EXITS
from hatekeras.scoring.classifier import Classifier

logger = logging.getLogger(__name__)

_TEXTS_BETWEEN_SAVES = 2000
_LEAST_SCORE = 1e-6


class Teacher:
    """A model with a cache of its scores, which survives a restart. The cache contains no text.

    Args:
        exits: Whether to use the model's early exits. A student should not learn their estimates.
    """

    def __init__(self, model: str, workdir: Path, *, exits: bool = False) -> None:
        self.model, self._exits = model, exits
        if model.startswith("hf://"):
            name = model.removeprefix("hf://").replace("/", "-")
        else:
            # A local model may be retrained under one name, so the key has its weights' checksum.
            manifest = open_run(model).manifest
            name = f"{manifest.name}-{manifest.checksums['weights.safetensors'][:12]}"
            name += manifest.checksums.get(EXITS, "")[:12] if exits else ""
        self._path = workdir / "scores" / f"{name}.safetensors"

    @cached_property
    def _classifier(self) -> Classifier:
        return load(self.model) if self._exits else load(self.model).without_exits()

    @property
    def attributes(self) -> tuple[str, ...]:
        return self._classifier.attributes

    def scores(self, texts: Iterable[str]) -> pd.DataFrame:
        """Returns a row for each text, with `hate`, the attributes and `unreadable`.

        The scores are neither calibrated nor shifted by language, so they stay right when a model's
        thresholds are set again.
        """
        texts = list(texts)
        keys, logits = key_hashes(texts), self._read()
        new = pd.Series(texts, keys)
        new = new[~new.index.duplicated() & ~new.index.isin(logits.index)]
        for start in range(0, len(new), _TEXTS_BETWEEN_SAVES):
            logger.info("%s has %s texts left to score", self.model, f"{len(new) - start:,}")
            scored = self._logits(new.iloc[start : start + _TEXTS_BETWEEN_SAVES])
            logits = pd.concat([logits, scored]) if len(logits) else scored
            self._write(logits)
        return expit(logits.loc[keys].astype(float)).reset_index(drop=True)

    def _logits(self, texts: pd.Series) -> pd.DataFrame:
        outputs = self._classifier.outputs(texts, calibrated=False)
        scores = np.column_stack(
            [outputs["hate_score"], outputs["attributes"], outputs["unreadable"]]
        )
        table = pd.DataFrame(scores, texts.index, ["hate", *self.attributes, "unreadable"])
        if shifts := self._classifier.manifest.language_shifts:
            table = table.astype(float).assign(language=outputs["language"])
            table = with_shifts(table, shifts, sign=-1).drop(columns="language")
        # Scores are cached as logits, since float16 would round very small probabilities to ties.
        logits = logit(table.to_numpy().clip(_LEAST_SCORE, 1 - _LEAST_SCORE)).astype(np.float16)
        return pd.DataFrame(logits, table.index, table.columns)

    def _read(self) -> pd.DataFrame:
        if not self._path.exists():
            return pd.DataFrame()
        columns = safetensors.numpy.load_file(self._path)
        return pd.DataFrame(index=columns.pop("keys"), data=columns)

    def _write(self, logits: pd.DataFrame) -> None:
        columns = {name: np.ascontiguousarray(logits[name]) for name in logits}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with replacing_file(self._path) as file:
            file.buffer.write(safetensors.numpy.save(columns | {"keys": logits.index.to_numpy()}))
