"""Times the stacker's tuning and its ablation search, on made-up predictions.

Usage: python benchmarks/ablation.py [--members 9] [--rows 2478] [--classes 3]
"""

import argparse
import time

import numpy as np

from hatekeras.runtime import start_tensorflow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("members", 9), ("rows", 2478), ("classes", 3)):
        parser.add_argument(f"--{name}", type=int, default=default)
    size = parser.parse_args()

    start_tensorflow()
    from hatekeras.ensembles.fitting import ablate, best_step
    from hatekeras.ensembles.stacker import Stacker
    from hatekeras.evaluation.predictions import Predictions
    from hatekeras.runs.manifests import Ensemble
    from hatekeras.tasks import Task

    rng = np.random.default_rng(0)
    task = Task(classes=tuple(map(str, range(size.classes))), hateful=("0",))
    ids, labels = np.arange(size.rows), rng.integers(size.classes, size=size.rows)
    members = []
    for skill in np.linspace(0, 2, size.members):
        odds = np.exp(
            skill * np.eye(size.classes)[labels] + rng.normal(size=(size.rows, size.classes))
        )
        probabilities = (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)
        members.append(Predictions(task, "validation", ids, labels, probabilities, ids < 0))

    started = time.monotonic()
    stacker = Stacker(Ensemble(rule="stack"), members).tuned()
    best = best_step(ablate(size.members, lambda chosen: stacker.of_members(chosen).score()))
    stacker.of_members(best.members).tuned().influence()
    print(f"{time.monotonic() - started:.1f} s to keep members {best.members}")


if __name__ == "__main__":
    main()
