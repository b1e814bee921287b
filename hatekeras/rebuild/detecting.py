"""Adds what a ready model's languages do to its scores: which texts are unreadable, and shifts.

The engines do the same when they score. Here it is kept apart from the network, so that other
languages and shifts can be tried without scoring the texts again.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hatekeras.cleaning.displaying import as_displayed
from hatekeras.cleaning.sanitising import drop_invisible
from hatekeras.cleaning.scripts import in_other_script
from hatekeras.data.ngram_profiles import NgramProfiles
from hatekeras.limits import to_bytes
from hatekeras.runs.manifests import LanguageShifts
from hatekeras.scoring.onnx.languages import PlainDetector
from hatekeras.scoring.onnx.strings import PlainStrings

_STRINGS = PlainStrings()


@dataclass(frozen=True)
class Languages:
    """The languages that a model reads.

    Attributes:
        scripts: The writing systems of each language, by its code. English comes first.
    """

    profiles: NgramProfiles
    scripts: Mapping[str, tuple[str, ...]]
    shifts: LanguageShifts = field(default_factory=dict)

    @property
    def manifest_fields(self) -> dict[str, object]:
        return {
            "languages": tuple(self.scripts),
            "scripts": self._all_scripts,
            "language_shifts": self.shifts,
        }

    def without(self, codes: Sequence[str]) -> "Languages":
        scripts = {code: own for code, own in self.scripts.items() if code not in codes}
        shifts = {code: own for code, own in self.shifts.items() if code not in codes}
        return Languages(self.profiles, scripts, shifts)

    def applied(self, texts: pd.Series, scores: pd.DataFrame) -> pd.DataFrame:
        """Returns the texts' unshifted `scores` as the model gives them, with their `language`."""
        found = list(map(self._read, texts))
        scores = scores.assign(
            unreadable=np.array([is_unreadable for is_unreadable, _ in found], bool),
            language=[code for _, code in found],
        )
        return with_shifts(scores, self.shifts)

    @cached_property
    def _all_scripts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for own in self.scripts.values() for name in own))

    @cached_property
    def _read(self) -> Callable[[str], tuple[bool, str]]:
        detector = PlainDetector(self.profiles, tuple(self.scripts))

        @cache
        def read(text: str) -> tuple[bool, str]:
            text = drop_invisible(_STRINGS, as_displayed(_STRINGS, _STRINGS.decode(to_bytes(text))))
            return detector.read(text, in_other_script(_STRINGS, text, self._all_scripts))

        return read


def with_shifts(scores: pd.DataFrame, shifts: LanguageShifts, sign: int = 1) -> pd.DataFrame:
    """Shifts the log-odds in a table that has a `language` column. A `sign` of -1 undoes that."""
    scores = scores.copy()
    for code, own in shifts.items():
        rows = scores["language"] == code
        for output, shift in own.items():
            scores.loc[rows, output] = expit(logit(scores.loc[rows, output]) + sign * shift)
    return scores
