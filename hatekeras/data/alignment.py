"""Maps a corpus's classes onto a model's, so that the model can be evaluated on that corpus."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from hatekeras.data.corpus import Corpus
from hatekeras.data.labels import Meaning, find_class, meaning
from hatekeras.errors import HatekerasError, quoted
from hatekeras.tasks import HATEFUL_OR_NOT, Task

logger = logging.getLogger(__name__)


def align(corpus: Corpus, task: Task) -> Corpus:
    """Relabels `corpus` with the classes of `task`, or as hateful or not if they do not match."""
    data_task = corpus.task
    if not corpus.class_counts().any():
        return replace(corpus, task=task)
    if renamed := _match_classes(data_task, task):
        if changed := {old: new for old, new in renamed.items() if old != new}:
            logger.info("Labels read as the model's classes: %s", _listed(changed))
        return corpus.relabel(task, renamed)

    return _as_hateful_or_not(corpus, task)


def keeping_classes(corpus: Corpus, task: Task) -> Corpus:
    """Maps a corpus's labels onto the classes of `task`, even if they do not match one to one.

    If the labels can only be mapped to hateful or not, each row gets the task's first hateful or
    first harmless class, and the corpus is marked `is_coarse`.
    """
    aligned = align(corpus, task)
    if aligned.task == task:
        return aligned
    sides = dict(zip(aligned.task.classes, (task.classes[i] for i in task.sides), strict=True))
    return replace(aligned.relabel(task, sides), is_coarse=True)


def align_all(parts: Sequence[Corpus], task: Task) -> list[Corpus]:
    """Applies `align` to each corpus. If one ends up as hateful or not, all are reduced to that."""
    aligned = [align(part, task) for part in parts]
    if all(part.task == task for part in aligned):
        return aligned
    return [_as_hateful_or_not(part, task) if part.task == task else part for part in aligned]


def _as_hateful_or_not(corpus: Corpus, task: Task) -> Corpus:
    """Reduces `corpus` to two classes, and records a warning if that loses information."""
    data_task = corpus.task
    knows_hateful = data_task.hateful or all(map(meaning, data_task.classes))
    if not knows_hateful:
        raise HatekerasError(
            f"The labels of '{corpus.name}' are {quoted(data_task.classes)}, and the model's "
            f"classes are {quoted(task.classes)}. Match each with --map LABEL=CLASS, or name the "
            "hateful ones with --hateful LABEL to measure hateful against the rest."
        )
    binary = task if len(task.classes) == 2 else HATEFUL_OR_NOT
    (harmless,) = set(binary.classes) - set(binary.hateful)
    renamed = {
        name: binary.hateful[0] if name in data_task.hateful else harmless
        for name in data_task.classes
    }
    unknown = [
        name for name in data_task.classes if name not in data_task.hateful and not meaning(name)
    ]
    # Warn about classes whose names are not recognised, as they may really be hateful. With only
    # two classes, the one that is not hateful must be harmless, so no warning is needed.
    if unknown and len(data_task.classes) > 2:
        logger.warning(
            "%s will count as not hateful. --hateful names each that is.", quoted(unknown)
        )
    caveat = f"The labels of '{corpus.name}' were read as hateful or not: {_listed(renamed)}."
    # A caveat is a warning that is shown with every metric from this data. Mapping two classes onto
    # two loses no information, so that case is only logged.
    is_lossless = len(data_task.classes) == len(task.classes) == 2
    if is_lossless and data_task != binary:
        logger.info("%s", caveat)
    caveats = corpus.caveats if is_lossless or data_task == binary else (*corpus.caveats, caveat)
    return replace(corpus.relabel(binary, renamed), caveats=caveats)


def _match_classes(data_task: Task, task: Task) -> dict[str, str]:
    """Maps each of the data's classes to one of the model's, by name or else by meaning.

    The result is empty if any class has no match.
    """
    renamed = {}
    for name in data_task.classes:
        # Synonyms, such as "ok" and "neither", are matched only if the data and the model have the
        # same number of classes. In binary data, "ok" also covers offensive texts, which a
        # three-class model's "neither" does not.
        label_meaning = meaning(name) if len(data_task.classes) == len(task.classes) else None
        alike = [
            other for other in task.classes if label_meaning and meaning(other) is label_meaning
        ]
        is_certain = len(alike) == 1 and label_meaning is not Meaning.KIND_OF_HATE
        match = find_class(name, task.classes) or (alike[0] if is_certain else None)
        if match is None or (name in data_task.hateful and not _may_be_hateful(name, match, task)):
            return {}
        renamed[name] = match
    return renamed


def _may_be_hateful(name: str, match: str, task: Task) -> bool:
    # The data's class `name` is hateful. If the model's class `match` is not, the match is trusted
    # only for a recognised name, because a name such as "1" can be equal by accident.
    return match in task.hateful or meaning(name) is not None


def _listed(renamed: dict[str, str]) -> str:
    return ", ".join(f"{old!r} as {new!r}" for old, new in renamed.items())
