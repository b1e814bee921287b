"""Runs any pre-training method, with checkpoints, and writes its output folder atomically."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hatekeras.files.atomic import make_private, put_in_place, staging_folder
from hatekeras.pretraining.corpus import Texts
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.runs.pretraining import RECORD, PartRecord, read_record
from hatekeras.runs.unfinished import is_unfinished, require_same, unfinished_run
from hatekeras.runtime import StrategyName
from hatekeras.training.strategies import is_chief

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """A pre-training request. `options` are specific to the method."""

    kind: str
    folder: Path
    texts: Texts
    settings: TrainingSettings
    options: Mapping[str, Any] = field(default_factory=dict)
    strategy: StrategyName = "auto"


class Outcome(NamedTuple):
    """What a pre-training method returns.

    That is its held-out metrics, its per-epoch history, and a function that writes its files to a
    folder.
    """

    metrics: dict[str, float]
    history: list[dict[str, float]]
    write: Callable[[Path], None]
    caveats: tuple[str, ...] = ()


def run_job(
    job: Job, method: Callable[[Job, Checkpoints], Outcome], *, resume: bool, minutes: float
) -> PartRecord | None:
    """Pre-trains, writes `job.folder`, and returns the record of its settings and metrics.

    The result is None on a worker that is not the chief.
    """
    # A run may be resumed only with the same method, corpus and settings.
    identity = {
        "method": job.kind,
        "corpus": job.texts.training.digest,
        "training": job.settings.model_dump(mode="json"),
        **job.options,
    }
    if resume and not is_unfinished(job.folder) and (record := read_record(job.folder)):
        require_same(record.identity, identity, job.folder.name)
        logger.info("%s is finished already.", job.folder)
        return record
    writes_files = is_chief(job.strategy)
    with unfinished_run(
        job.folder, identity, resume=resume, minutes=minutes if writes_files else None
    ) as unfinished:
        outcome = method(job, unfinished.checkpoints())
        if not writes_files:
            return None
        record = PartRecord(
            folder=job.folder,
            kind=job.kind,
            identity=identity,
            caveats=tuple(dict.fromkeys([*outcome.caveats, *job.texts.caveats])),
            metrics=outcome.metrics,
            history=tuple(outcome.history),
        )
        with staging_folder(job.folder.parent) as staged:
            if job.texts.is_private:
                staged.chmod(0o700)
            outcome.write(staged)
            (staged / RECORD).write_text(record.model_dump_json(indent=2), encoding="utf-8")
            if job.texts.is_private:
                make_private(staged)
            put_in_place(staged, job.folder)
        return record
