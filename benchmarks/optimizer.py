"""Times training with our AdamW and with Keras's, taking turns on the same batches."""

import statistics
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from epoch_timing import texts_per_second

from hatekeras.runtime import start_keras

ROUNDS = 7


def main() -> None:
    start_keras()
    import keras
    import tensorflow as tf

    from hatekeras.recipes.loading import load_recipe
    from hatekeras.training import step
    from hatekeras.training.objectives import ClassificationObjective
    from hatekeras.training.planning import make_plan
    from hatekeras.training.starting import assets_of, build_initial_model

    class KerasAdamW:
        def __init__(self, weights: Sequence[Any], pretrained: Collection[str], *_: Any) -> None:
            self._weights, self._inner = weights, keras.optimizers.AdamW(1e-4, 0.01, epsilon=1e-6)
            self._inner.exclude_from_weight_decay([w for w in weights if len(w.shape) == 1])
            self._inner.build(weights)

        def apply(self, gradients: Sequence[Any], factor: Any) -> None:
            self._inner.apply([tf.scalar_mul(factor, each) for each in gradients], self._weights)

    settings = {"encoder.source": "minilm", "training.limit": 320, "training.epochs": 1000}
    strategy, steps = tf.distribute.get_strategy(), {}
    with tempfile.TemporaryDirectory() as folder:
        plan = make_plan(load_recipe("bert", settings), ["davidson"], None, Path(folder))
        for name, kind in (("ours", step.AdamW), ("Keras's", KerasAdamW)):
            with assets_of(plan) as assets, patch.object(step, "AdamW", kind):
                model, rows = build_initial_model(plan, assets, strategy), plan.training_rows
                objective = ClassificationObjective(model, rows, rows, plan.recipe)
                steps[name] = step.TrainStep(objective, strategy)
    rates: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(1 + ROUNDS):
        for name, train_step in steps.items():
            rates[name].append(texts_per_second(train_step, objective.batches(0, 0), len(rows)))
    for name, measured in rates.items():
        print(f"{name}: {statistics.median(measured[1:]):.1f} texts a second")


if __name__ == "__main__":
    main()
