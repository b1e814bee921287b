"""Times an epoch of training steps."""

import time
from collections.abc import Iterable
from typing import Any


def texts_per_second(train_step: Any, batches: Iterable[Any], texts: int) -> float:
    started = time.perf_counter()
    for number, batch in enumerate(batches):
        # Reading the loss waits for the step to end.
        float(train_step.step(batch, number))
    return texts / (time.perf_counter() - started)
