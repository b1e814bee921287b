"""What every method shares: its settings, its checkpoints, and a folder that appears whole."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hatekeras.pretrained.parts import RECORD, Kind, PartRecord, read_record
from hatekeras.pretraining.corpus import Texts
from hatekeras.recipes.schema import TrainingSettings
from hatekeras.runs.attempts import attempt_at, has_attempts, require_same
from hatekeras.runs.checkpoints import Checkpoints
from hatekeras.runtime import start_tensorflow
from hatekeras.storage import make_private, put_in_place, staging_folder
from hatekeras.training.cluster import StrategyName, is_chief

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """What the user asked for. `options` are the method's own."""

    kind: Kind
    folder: Path
    texts: Texts
    settings: TrainingSettings
    options: Mapping[str, Any] = field(default_factory=dict)
    strategy: StrategyName = "auto"


class Learnt(NamedTuple):
    """What a method gives: held-out figures, each epoch's record, and how to write its files."""

    figures: dict[str, float]
    history: list[dict[str, float]]
    write: Callable[[Path], None]
    caveats: tuple[str, ...] = ()


def pretrain(
    job: Job, method: Callable[[Job, Checkpoints], Learnt], *, resume: bool, minutes: float
) -> PartRecord | None:
    """Returns the new folder's record, or None on a worker that is not the chief."""
    identity = {
        "method": job.kind,
        "corpus": job.texts.training.digest,
        "training": job.settings.model_dump(mode="json"),
        **job.options,
    }
    if resume and not has_attempts(job.folder) and (record := read_record(job.folder)):
        require_same(record.identity, identity, job.folder.name)
        logger.info("%s is finished already.", job.folder)
        return record
    stores = is_chief(job.strategy)
    with attempt_at(
        job.folder, identity, resume=resume, minutes=minutes if stores else None
    ) as attempt:
        start_tensorflow()
        learnt = method(job, attempt.checkpoints())
        if not stores:
            return None
        record = PartRecord(
            kind=job.kind,
            identity=identity,
            caveats=tuple(dict.fromkeys([*learnt.caveats, *job.texts.caveats])),
            figures=learnt.figures,
            history=tuple(learnt.history),
        )
        with staging_folder(job.folder.parent) as staged:
            if job.texts.is_private:
                staged.chmod(0o700)
            learnt.write(staged)
            (staged / RECORD).write_text(record.model_dump_json(indent=2), encoding="utf-8")
            if job.texts.is_private:
                make_private(staged)
            put_in_place(staged, job.folder)
        return record
