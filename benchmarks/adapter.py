"""Times the training steps of `roberta_adapter` on a named dataset."""

import resource
import statistics
import sys
import tempfile
from pathlib import Path

from epoch_timing import texts_per_second

from hatekeras.runtime import start_keras

ROWS, ROUNDS = 512, 3


def main() -> None:
    start_keras()
    import tensorflow as tf

    from hatekeras.recipes.loading import load_recipe
    from hatekeras.training.objectives import ClassificationObjective
    from hatekeras.training.planning import make_plan
    from hatekeras.training.starting import assets_of, build_initial_model
    from hatekeras.training.step import TrainStep

    recipe = load_recipe("roberta_adapter", {"training.limit": ROWS, "training.epochs": 1000})
    strategy = tf.distribute.get_strategy()
    with tempfile.TemporaryDirectory() as folder:
        plan = make_plan(recipe, sys.argv[1:], None, Path(folder))
        with assets_of(plan) as assets:
            model, rows = build_initial_model(plan, assets, strategy), plan.training_rows
    objective = ClassificationObjective(model, rows, rows, plan.recipe)
    train_step = TrainStep(objective, strategy)
    # The first step traces the graph.
    train_step.step(next(objective.batches(0, 0)), 0)
    rates = [
        texts_per_second(train_step, objective.batches(epoch, 0), len(rows))
        for epoch in range(ROUNDS)
    ]
    tokens = model.preprocessor(tf.constant(rows.texts)).lengths.numpy().sum() / len(rows)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{statistics.median(rates):.1f} texts a second, of {tokens:.1f} tokens; {memory:.1f} GB")


if __name__ == "__main__":
    main()
