"""Fits the shifts that keep each language's false alarms near those of English."""

from collections.abc import Collection, Mapping, Sequence
from statistics import median

import pandas as pd

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.rebuild.detecting import with_shifts
from hatekeras.rebuild.held_out import HeldOut, is_held
from hatekeras.rebuild.readings import ORDINARY_SETS
from hatekeras.runs.manifests import LanguageShifts

# A language may hold at most this many times the share of harmless comments that English does.
MOST_TIMES_ENGLISH = 2
# Raising stops sooner, because a few hundred rows give only a rough rate.
_RAISED_TIMES_ENGLISH = 1.5
# Few harmless rows mention a group, so they cannot show that a larger raise is safe.
_MOST_RAISE = 1.5
# The other outputs have no real examples outside English, so nothing shows that they are too low.
_RAISED = ("hate", "insult")
_STEP = 0.1


def language_shifts(
    validation: HeldOut, calibration: Calibration, languages: Mapping[str, Sequence[str]]
) -> LanguageShifts:
    """Fits each language's shifts. One with no harmless validation rows gets the others' median."""
    english = validation.civil(*ORDINARY_SETS)
    fitted = {
        code: fit_shifts(code, harmless, english, calibration)
        for code, names in languages.items()
        if len(harmless := validation.harmless(names))
    }
    usual = median_shifts(fitted.values())
    return {code: own for code in languages if (own := fitted.get(code, usual))}


def median_shifts(fitted: Collection[Mapping[str, float]]) -> dict[str, float]:
    """Returns each output's median shift. A language that does not shift an output counts as 0."""
    outputs = dict.fromkeys(name for own in fitted for name in own)
    medians = {name: round(median(own.get(name, 0) for own in fitted), 1) for name in outputs}
    return {name: shift for name, shift in medians.items() if shift}


def fit_shifts(
    code: str, harmless: pd.DataFrame, english: pd.DataFrame, calibration: Calibration
) -> dict[str, float]:
    """Lowers one language's scores if too many of its `harmless` are held, or else raises them.

    Rows that are unreadable or are taken for another language are left out, since this language's
    shifts cannot change them.
    """
    rows = harmless[(harmless["language"] == code) & ~harmless["unreadable"]]
    return _lowered(code, rows, english, calibration) or _raised(code, rows, english, calibration)


def _lowered(
    code: str, rows: pd.DataFrame, english: pd.DataFrame, calibration: Calibration
) -> dict[str, float]:
    """Lowers scores in small steps, until few enough rows are held.

    Each step lowers the output whose false alarms most exceed its English ones. So false alarms for
    hate do not make the model miss more threats or self-harm.
    """
    outputs = [rule.attribute or "hate" for rule in calibration.every]
    usual = {name: is_held(english, calibration, name).mean() for name in outputs}
    most = MOST_TIMES_ENGLISH * is_held(english, calibration).mean() * len(rows)
    shifts: dict[str, float] = {}
    while is_held(shifted := with_shifts(rows, {code: shifts}), calibration).sum() > most:
        shares = {name: is_held(shifted, calibration, name).mean() for name in outputs}
        worst = max(filter(shares.get, outputs), key=lambda name: shares[name] - usual[name])
        shifts[worst] = round(shifts.get(worst, 0) - _STEP, 1)
    return shifts


def _raised(
    code: str, rows: pd.DataFrame, english: pd.DataFrame, calibration: Calibration
) -> dict[str, float]:
    """Raises hate and insult by turns in small steps, while few enough rows are held.

    The model is less sure outside English, so the English thresholds alone would miss most abuse.
    """
    outputs = [name for rule in calibration.every if (name := rule.attribute or "hate") in _RAISED]
    # The rate is estimated as if one more row were held, so a tiny sample allows no raise.
    most = _RAISED_TIMES_ENGLISH * is_held(english, calibration).mean() * (len(rows) + 1) - 1
    shifts: dict[str, float] = {}
    for _ in range(round(_MOST_RAISE / _STEP)):
        for name in outputs:
            higher = shifts | {name: round(shifts.get(name, 0) + _STEP, 1)}
            if is_held(with_shifts(rows, {code: higher}), calibration).sum() <= most:
                shifts = higher
    return shifts
