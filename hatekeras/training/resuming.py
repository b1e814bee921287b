"""Trains a plan to a stored run, resuming from whatever an earlier process finished."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from hatekeras.runs.checkpoints import DEFAULT_MINUTES
from hatekeras.runs.run import Run, find_by_id, is_run
from hatekeras.runs.unfinished import is_unfinished, require_same, unfinished_run
from hatekeras.runtime import StrategyName
from hatekeras.training.job import train
from hatekeras.training.plan import Plan, identity_of
from hatekeras.training.strategies import is_chief, make_strategy

logger = logging.getLogger(__name__)


@contextmanager
def trained_run(
    plan: Plan,
    strategy: StrategyName = "auto",
    *,
    resume: bool = False,
    minutes: float = DEFAULT_MINUTES,
) -> Iterator[Run | None]:
    """Yields the stored run, or None on a worker that is not the chief.

    The run's name stays locked until the block ends, so export the run inside the block.
    """
    stores = is_chief(strategy)
    if resume and is_run(plan.folder) and not is_unfinished(plan.folder):
        run = Run.open(plan.folder)
        manifest = run.manifest
        stored = identity_of(run.recipe, manifest.task, manifest.data.fingerprint, manifest.inputs)
        require_same(stored, plan.identity, plan.name)
        logger.info("%s has finished training already.", plan.name)
        yield run if stores else None
        return
    with unfinished_run(
        plan.folder, plan.identity, resume=resume, minutes=minutes if stores else None
    ) as unfinished:
        if stored_run := find_by_id([plan.folder], unfinished.run_id):
            yield stored_run if stores else None
            return
        yield train(plan, unfinished, make_strategy(strategy))
