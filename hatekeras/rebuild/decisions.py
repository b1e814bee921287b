"""Sets a ready model's thresholds for ordinary traffic, on validation rows."""

import numpy as np
import pandas as pd

from hatekeras.evaluation.calibration.fitting import fit_calibration
from hatekeras.evaluation.calibration.results import Calibration, Goal
from hatekeras.evaluation.calibration.temperature import Scores, fit_temperature
from hatekeras.rebuild.held_out import HeldOut
from hatekeras.rebuild.pools import HATE_SETS, ORDINARY_SETS

# Threats are rarer still than hate. With no other goal, they go to review from 0.5.
_THREATS = Goal(hate_share=0.001)


def calibration_of(validation: HeldOut, goal: Goal) -> Calibration:
    """The harmless side of each threshold is ordinary comments, and not texts made to fool."""
    labelled, ordinary = validation.labelled, validation.civil(*ORDINARY_SETS)
    # Ordinary comments are so easy that a temperature fitted on them would be overconfident.
    temperature = fit_temperature(_sides(labelled["hate"]), [1], labelled["true_hate"].to_numpy())
    among = f"among civil comments of {'+'.join(ORDINARY_SETS)}, from their validation splits"
    hateful, data = labelled[labelled["true_hate"]], f"hate of {'+'.join(HATE_SETS)} {among}"
    hate = _fitted("hate", hateful, ordinary, goal, data, temperature)

    edos = validation.table("edos")
    threats, data = edos[edos["true_sexist_threat"] > 0], f"threats of edos {among}"
    threat = _fitted("threat", threats, ordinary, _THREATS, data, temperature=1)
    return hate.keeping(threat.model_copy(update={"attribute": "threat"}))


def _fitted(
    output: str, yes: pd.DataFrame, no: pd.DataFrame, goal: Goal, data: str, temperature: float
) -> Calibration:
    rows = pd.concat([yes, no])
    return fit_calibration(
        *(_sides(rows[output]), [1], np.arange(len(rows)) < len(yes), goal, data),
        unreadable=rows["unreadable"].to_numpy(),
        temperature=temperature,
    )


def _sides(scores: pd.Series) -> Scores:
    return np.column_stack([1 - scores, scores])
