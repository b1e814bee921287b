"""Takes a plan to a stored run, going on from whatever an earlier process finished."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from hatekeras.runs.attempts import attempt_at, has_attempts, require_same
from hatekeras.runs.checkpoints import DEFAULT_MINUTES
from hatekeras.runs.run import Run, find_by_id, is_run
from hatekeras.runtime import start_tensorflow
from hatekeras.training.cluster import StrategyName, is_chief
from hatekeras.training.plan import Plan, identity_of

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

    The run's name stays locked until the block ends, so that is the place to export it.
    """
    stores = is_chief(strategy)
    if resume and is_run(plan.folder) and not has_attempts(plan.folder):
        run = Run.open(plan.folder)
        manifest = run.manifest
        stored = identity_of(
            run.recipe, manifest.task, manifest.data["fingerprint"], manifest.inputs
        )
        require_same(stored, plan.identity, plan.name)
        logger.info("%s has finished training already.", plan.name)
        yield run if stores else None
        return
    with attempt_at(
        plan.folder, plan.identity, resume=resume, minutes=minutes if stores else None
    ) as attempt:
        if stored_run := find_by_id([plan.folder], attempt.run_id):
            yield stored_run if stores else None
            return
        start_tensorflow()
        from hatekeras.training import job
        from hatekeras.training.strategies import make_strategy

        yield job.train(plan, attempt, make_strategy(strategy))
