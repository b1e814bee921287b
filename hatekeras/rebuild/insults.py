"""Sets a ready model's threshold for insults, high enough that plain swearing is allowed."""

import numpy as np
import pandas as pd

from hatekeras.evaluation.calibration.fitting import fit_calibration
from hatekeras.evaluation.calibration.results import Calibration, Goal
from hatekeras.rebuild.held_out import LIKELY, HeldOut, as_two_classes
from hatekeras.rebuild.readings import ORDINARY_SETS
from hatekeras.rebuild.written import read_written

# Swearing alone raises the insult score, so the threshold is set above this share of such texts.
_SWEARING_ALLOWED = 0.95
_CIVIL_ROWS = 1500
_GOAL = Goal(hate_share=0.02)


def insult_calibration(validation: HeldOut) -> Calibration:
    """Sets the insult threshold from texts that swear but insult nobody.

    Insults and civil comments are used only to measure that threshold's recall and false alarms.
    """
    ordinary = pd.concat(map(validation.rows, ORDINARY_SETS))
    ordinary = ordinary[ordinary["is_civil"]]
    civil = validation.scored(ordinary.sample(min(_CIVIL_ROWS, len(ordinary)), random_state=0))
    jigsaw, written = validation.rows("jigsaw"), read_written(validation.split)
    is_insult = jigsaw["true_insult"] >= 0.5
    swearing = pd.concat(
        [
            validation.scored(jigsaw[(jigsaw["true_profanity"] >= 0.5) & ~is_insult]),
            validation.scored(written[written["label"] == "profanity"]),
            civil[civil["profanity"] >= LIKELY],
        ]
    )
    threshold = max(LIKELY, float(swearing["insult"].quantile(_SWEARING_ALLOWED)))

    rows = pd.concat([insults := validation.scored(jigsaw[is_insult]), civil])
    data = (
        f"'insult' of jigsaw among civil comments of {'+'.join(ORDINARY_SETS)}, from their "
        f"validation splits, with a threshold above {_SWEARING_ALLOWED:.0%} of {len(swearing)} "
        "texts that swear and insult nobody"
    )
    found = fit_calibration(
        as_two_classes(rows["insult"]),
        [1],
        np.arange(len(rows)) < len(insults),
        _GOAL,
        data,
        unreadable=rows["unreadable"].to_numpy(),
        review_from=round(threshold, 4),
    )
    return found.model_copy(update={"attribute": "insult"})
