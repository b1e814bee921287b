"""Fits the shifts that keep each language's false alarms near those of English."""

from collections.abc import Mapping, Sequence

import pandas as pd

from hatekeras.evaluation.calibration.results import Calibration
from hatekeras.rebuild.detecting import with_shifts
from hatekeras.rebuild.held_out import HeldOut, is_held
from hatekeras.rebuild.readings import ORDINARY_SETS
from hatekeras.runs.manifests import LanguageShifts

# A language may hold at most this many times the share of harmless comments that English does.
MOST_TIMES_ENGLISH = 2
_STEP = 0.1


def language_shifts(
    validation: HeldOut, calibration: Calibration, languages: Mapping[str, Sequence[str]]
) -> LanguageShifts:
    """Fits the shifts of each language that has harmless validation rows, and needs any."""
    english = validation.civil(*ORDINARY_SETS)
    shifts = {
        code: fit_shifts(code, harmless, english, calibration)
        for code, names in languages.items()
        if len(harmless := validation.harmless(names))
    }
    return {code: own for code, own in shifts.items() if own}


def fit_shifts(
    code: str, harmless: pd.DataFrame, english: pd.DataFrame, calibration: Calibration
) -> dict[str, float]:
    """Lowers one language's scores in small steps, until few enough of its `harmless` are held.

    Each step lowers the output whose false alarms most exceed its English ones. So false alarms for
    hate do not make the model miss more threats or self-harm. Rows that are unreadable or are taken
    for another language are left out, since this language's shifts cannot change them.
    """
    rows = harmless[(harmless["language"] == code) & ~harmless["unreadable"]]
    outputs = [rule.attribute or "hate" for rule in calibration.every]
    usual = {name: is_held(english, calibration, name).mean() for name in outputs}
    most = MOST_TIMES_ENGLISH * is_held(english, calibration).mean() * len(rows)
    shifts: dict[str, float] = {}
    while is_held(shifted := with_shifts(rows, {code: shifts}), calibration).sum() > most:
        shares = {name: is_held(shifted, calibration, name).mean() for name in outputs}
        worst = max(filter(shares.get, outputs), key=lambda name: shares[name] - usual[name])
        shifts[worst] = round(shifts.get(worst, 0) - _STEP, 1)
    return shifts
