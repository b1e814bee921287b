"""Sets several models' predictions for the same rows side by side."""

from collections.abc import Mapping
from typing import Any

from hatekeras.evaluation.diversity import pairwise_q
from hatekeras.evaluation.metrics import headline_metrics, main_figure, paired_difference
from hatekeras.evaluation.predictions import Predictions

Comparison = dict[str, Any]
# By split role, then by the model's name.
ByRole = Mapping[str, Mapping[str, Predictions]]

COMPARED_ROLES = ("validation", "test")


def compare(models: ByRole, challenger: str | None = None) -> Comparison:
    """Returns each model's figures, its gain over the best one, and the Q of each pair.

    Args:
        models: Their predictions.
        challenger: An ensemble of the others. It is then the only one whose gain is given.
    """
    validation = models["validation"]
    rivals = [name for name in validation if name != challenger]
    best = max(rivals, key=lambda name: main_figure(validation[name]))
    challengers = [challenger] if challenger else [name for name in rivals if name != best]
    return {
        "metric": validation[best].task.main_metric,
        "best": best,
        "models": {
            name: {role: headline_metrics(models[role][name]) for role in COMPARED_ROLES}
            for name in validation
        },
        "gains": {
            name: {
                role: paired_difference(models[role][name], models[role][best])
                for role in COMPARED_ROLES
            }
            for name in challengers
        },
        "diversity": pairwise_q({name: validation[name] for name in rivals}),
    }
