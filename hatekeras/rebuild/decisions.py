"""Sets a ready model's thresholds for ordinary traffic, on validation rows."""

import numpy as np
import pandas as pd

from hatekeras.evaluation.calibration.fitting import fit_calibration
from hatekeras.evaluation.calibration.results import Calibration, Goal
from hatekeras.rebuild.held_out import EXAMPLES, WRITTEN, HeldOut, as_two_classes
from hatekeras.rebuild.insults import insult_calibration
from hatekeras.rebuild.readings import COMMENT_SETS, HATE_SETS, ORDINARY_SETS
from hatekeras.rebuild.schema import RebuildConfig


def calibration_of(validation: HeldOut, config: RebuildConfig) -> Calibration:
    """Fits the thresholds for hate and for the attributes that can hold a comment.

    The negatives are ordinary civil comments, not adversarial ones, so that the false alarm rate is
    what a site would see. The positives are validation rows of the model's training datasets.
    """
    names = [name for name in (*HATE_SETS, *COMMENT_SETS) if name in config.datasets]
    labelled, ordinary = validation.labelled(names), validation.civil(*ORDINARY_SETS)
    among = f"among civil comments of {'+'.join(ORDINARY_SETS)}, from their validation splits"
    hateful, data = labelled[labelled["true_hate"]], f"hate of {'+'.join(names)} {among}"
    calibration = _fitted("hate", hateful, ordinary, config.goal, data)

    others = []
    for attribute, goal in config.attribute_goals.items():
        if attribute in validation.model.attributes:
            names = [name for name in EXAMPLES[attribute] if name in config.datasets]
            if any(stage.written for stage in config.stages):
                names.append(WRITTEN)
            examples = {name: validation.examples(attribute, name) for name in names}
            examples = {name: rows for name, rows in examples.items() if len(rows)}
            data = f"'{attribute}' of {'+'.join(examples)} {among}"
            fitted = _fitted(attribute, pd.concat(examples.values()), ordinary, goal, data)
            others.append(fitted.model_copy(update={"attribute": attribute}))
    if {"insult", "profanity"} <= set(validation.model.attributes):
        others.append(insult_calibration(validation))
    return calibration.model_copy(update={"others": tuple(others) or None})


def _fitted(output: str, yes: pd.DataFrame, no: pd.DataFrame, goal: Goal, data: str) -> Calibration:
    rows = pd.concat([yes, no])
    return fit_calibration(
        as_two_classes(rows[output]),
        [1],
        np.arange(len(rows)) < len(yes),
        goal,
        data,
        unreadable=rows["unreadable"].to_numpy(),
    )
