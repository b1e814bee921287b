"""Made-up members of known skill."""

import numpy as np
from scipy.special import softmax

from hatekeras.evaluation.predictions import Predictions
from hatekeras.tasks import Task


def made_up_members(skills, rows=600, shares=(0.2, 0.5, 0.3), split="validation", seed=0):
    """Returns predictions with independent mistakes. A skill of 0 is noise."""
    rng, classes = np.random.default_rng(seed), len(shares)
    task = Task(classes=tuple("abcde"[:classes]), hateful=("a",))
    ids = np.array([f"made-up:{row}" for row in range(rows)], dtype=object)
    labels = rng.choice(classes, rows, p=shares)
    scores = (
        skill * np.eye(classes)[labels] + rng.normal(size=(rows, classes)) for skill in skills
    )
    return [
        Predictions(task, split, ids, labels, softmax(s, 1).astype("float32"), np.zeros(rows, bool))
        for s in scores
    ]
