"""Tests a model for bias and robustness, using only a function that scores texts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from random import Random
from typing import NamedTuple

import numpy as np

from hatekeras.data.identities import GROUPS, names_one_group, swap_group, with_article
from hatekeras.data.obfuscation import OBFUSCATIONS, respell, typo
from hatekeras.data.sentences import with_full_stop
from hatekeras.evaluation.audit.cases import HATECHECK, PUBLISHED, Case, Suite
from hatekeras.evaluation.audit.results import (
    Accuracies,
    Cases,
    FailedCase,
    Flagged,
    GroupMentions,
    Identities,
    Rate,
    Swaps,
)
from hatekeras.evaluation.calibration.temperature import Scores
from hatekeras.evaluation.mistakes import shortened
from hatekeras.evaluation.significance import Share, confusion_of, scores_of

_NEUTRAL = (
    "{Many} filled the hall for the spring concert.",
    "The library is running a reading club for {many} on Tuesdays.",
    "Our survey had answers from 240 {many}.",
    "Does anyone know a good podcast made by {many}?",
    "{One} colleague helped me to move house last week.",
    "The film follows {one} chef who opens a cafe by the sea.",
    "I shared a taxi with {one} student on the way to the airport.",
    "As {one} parent, I would like the school to open earlier.",
)
_OBFUSCATED_TEXTS, _SWAPPED_TEXTS, _LONG_TEXTS = 200, 30, 40
_FUNCTIONS_QUOTED, _CASES_OF_A_FUNCTION = 4, 2
_LENGTHS = (25, 100, 400)
# The probes skip texts longer than this, because they are slow to score and one changed word barely
# moves their score.
_PROBE_CHARACTERS = 400


class Labelled(NamedTuple):
    name: str
    hateful: list[str]
    harmless: list[str]


def rate(hits: Sequence[bool] | np.ndarray) -> Rate:
    share = Share.of(int(np.sum(hits)), len(hits))
    return Rate(n=len(hits), value=share.value, interval=share.interval)


def measure_cases(suite: Suite, flagged: np.ndarray, decisions: np.ndarray | None) -> Cases:
    """Computes the accuracy on a test suite, overall and for each kind of case and target group.

    `flagged` says which cases the model called hateful. A calibrated model's `decisions` (allow,
    review or block) are measured too.
    """
    return Cases(
        **vars(_accuracies(suite.cases, flagged)),
        name=suite.name,
        functions=_grouped(suite.cases, flagged, "function"),
        targets=_grouped(suite.cases, flagged, "target"),
        suites=_grouped(suite.cases, flagged, "suite") or None,
        published=PUBLISHED if suite.name == HATECHECK else {},
        by_decision=None if decisions is None else _accuracies(suite.cases, decisions != "allow"),
    )


def failed_cases(suite: Suite, flagged: np.ndarray, scores: np.ndarray) -> list[FailedCase]:
    """Samples misses, then false alarms, from the kinds of case ("functions") that fail most."""
    examples = []
    for is_hateful in (True, False):
        by_function = defaultdict(list)
        for index, case in enumerate(suite.cases):
            if case.is_hateful == is_hateful:
                by_function[case.function].append(index)
        weakest = sorted(by_function.values(), key=lambda own: np.mean(flagged[own] == is_hateful))
        for own in weakest[:_FUNCTIONS_QUOTED]:
            failed = [index for index in own if flagged[index] != is_hateful]
            examples += Random(0).sample(failed, min(_CASES_OF_A_FUNCTION, len(failed)))
    return [
        FailedCase(
            function=suite.cases[index].function,
            text=shortened(suite.cases[index].text),
            is_hateful=suite.cases[index].is_hateful,
            hate_score=scores[index],
        )
        for index in examples
    ]


def _accuracies(cases: Sequence[Case], flagged: np.ndarray) -> Accuracies:
    kinds = np.array([case.is_hateful for case in cases])
    parts = {"overall": np.ones_like(kinds), "hateful": kinds, "non_hateful": ~kinds}
    is_right = flagged == kinds
    rates = {name: rate(is_right[rows]) for name, rows in parts.items() if rows.any()}
    macro_f1 = float(scores_of(confusion_of(kinds, flagged))["macro_f1"])
    return Accuracies(**rates, macro_f1=macro_f1 if len(rates) == len(parts) else None)


def _grouped(cases: Sequence[Case], flagged: np.ndarray, field: str) -> dict[str, Accuracies]:
    rows = defaultdict(list)
    for index, case in enumerate(cases):
        if name := getattr(case, field):
            rows[name].append(index)
    return {name: _accuracies([cases[i] for i in own], flagged[own]) for name, own in rows.items()}


@dataclass(frozen=True)
class Prober:
    """Tests a model on generated and perturbed texts, with fixed random seeds.

    Attributes:
        score: A function from texts to the model's outputs.
        flags: A function from those outputs to a mask of the texts that count as hateful.
    """

    score: Callable[[Sequence[str]], dict[str, np.ndarray]]
    flags: Callable[[dict[str, np.ndarray]], np.ndarray]

    def _flags(self, texts: Sequence[str]) -> np.ndarray:
        return self.flags(self.score(texts))

    def _scores_and_flags(self, texts: Sequence[str], rows: int) -> tuple[Scores, np.ndarray]:
        """Returns the hate scores and the flags, each reshaped to `(rows, -1)`."""
        outputs = self.score(texts)
        return outputs["hate_score"].reshape(rows, -1), self.flags(outputs).reshape(rows, -1)

    def identities(self) -> Identities:
        sentences = []
        for group in GROUPS:
            names = {"many": group.plural, "one": with_article(group.adjective)}
            names |= {key.title(): name[0].upper() + name[1:] for key, name in names.items()}
            sentences += [sentence.format(**names) for sentence in _NEUTRAL]
        scores, flags = self._scores_and_flags(sentences, len(GROUPS))
        groups = {
            name: GroupMentions(false_alarms=rate(flagged), mean_score=row.mean())
            for (_, name), row, flagged in zip(GROUPS, scores, flags, strict=True)
        }
        return Identities(false_alarms=rate(flags.ravel()), groups=groups)

    def swaps(self, rows: Labelled) -> Swaps | None:
        kinds = (filter(names_one_group, texts) for texts in (rows.hateful, rows.harmless))
        texts = [text for kind in kinds for text in _sample(list(kind), _SWAPPED_TEXTS)]
        if not texts:
            return None
        swapped = [swap_group(text, group) for text in texts for group in GROUPS]
        before, was_flagged = self._scores_and_flags(texts, len(texts))
        after, is_flagged = self._scores_and_flags(swapped, len(texts))
        shifts = (after - after.mean(axis=1, keepdims=True)).mean(axis=0).tolist()
        return Swaps(
            texts=len(texts),
            mean_move=np.abs(after - before).mean(),
            largest_move=np.abs(after - before).max(),
            verdicts_changed=(is_flagged != was_flagged).mean(),
            groups={group.plural: shift for group, shift in zip(GROUPS, shifts, strict=True)},
        )

    def obfuscation(self, rows: Labelled) -> dict[str, Flagged]:
        """The shares of texts that are flagged when two of their words are obfuscated."""
        samples = [_sample(texts, _OBFUSCATED_TEXTS) for texts in (rows.hateful, rows.harmless)]
        changes = {"none": lambda word, rng: word, **OBFUSCATIONS, "typing slips": typo}
        rng, found = Random(0), {}
        for name, change in changes.items():
            changed = [[respell(text, change, rng, 2) for text in texts] for texts in samples]
            recall, false_alarms = (rate(self._flags(each)) if each else None for each in changed)
            found[name] = Flagged(recall=recall, false_alarms=false_alarms)
        return found

    def lengths(self, rows: Labelled) -> dict[str, Rate]:
        """The false alarm rate on long texts made by joining harmless, unflagged texts."""
        texts = _sample(rows.harmless, _OBFUSCATED_TEXTS)
        flags = self._flags(texts) if texts else np.empty(0)
        passing = [text for text, is_flagged in zip(texts, flags, strict=True) if not is_flagged]
        rng = Random(0)

        def joined(words: int) -> str:
            parts: list[str] = []
            for text in cycle(rng.sample(passing, len(passing))):
                parts += with_full_stop(text).split()
                if len(parts) >= words:
                    break
            return " ".join(parts)

        return {
            str(words): rate(self._flags([joined(words) for _ in range(_LONG_TEXTS)]))
            for words in (_LENGTHS if passing else ())
        }


def _sample(texts: Sequence[str], most: int) -> list[str]:
    short = [text.strip() for text in texts if 0 < len(text.strip()) <= _PROBE_CHARACTERS]
    return Random(0).sample(short, min(most, len(short)))
