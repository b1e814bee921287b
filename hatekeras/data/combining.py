"""Joins several corpora into one, renaming their classes as `--map` says."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hatekeras.data.corpus import Corpus
from hatekeras.data.labels import class_key, class_name, find_class, infer_hateful
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)


def combine(parts: Sequence[Corpus], rules: Sequence[str]) -> Corpus:
    """Returns the rows of all `parts`, each in the role that it had.

    Args:
        parts: Corpora whose classes are the same, or the same after `rules`.
        rules: Renamings, each `FROM=TO`, or `DATA:FROM=TO` for one part alone.
    """
    renamings = _renamings(parts, rules)
    spelling: dict[str, str] = {}
    for renamed in renamings:
        for old, new in renamed.items():
            renamed[old] = spelling.setdefault(class_key(new), new)
    _require_same_classes(parts, renamings, is_mapped=bool(rules))

    task = parts[0].task
    classes = tuple(spelling.values())
    if any(old != new for renamed in renamings for old, new in renamed.items()) or not task.hateful:
        pairs = zip(parts, renamings, strict=True)
        carried = {renamed[name] for part, renamed in pairs for name in part.task.hateful}
        hateful = infer_hateful(classes) or tuple(name for name in classes if name in carried)
        task = Task(classes=classes, hateful=hateful)
    relabelled = [part.relabel(task, new) for part, new in zip(parts, renamings, strict=True)]
    return concatenate(_without_leaks(relabelled) if len(parts) > 1 else relabelled)


def concatenate(parts: Sequence[Corpus]) -> Corpus:
    """Joins corpora that have one task."""

    def joined(attribute: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item for part in parts for item in getattr(part, attribute)))

    return replace(
        parts[0],
        name="+".join(part.name for part in parts),
        ids=np.concatenate([part.ids for part in parts]),
        texts=np.concatenate([part.texts for part in parts]),
        labels=np.concatenate([part.labels for part in parts]),
        roles=np.concatenate([part.roles for part in parts]),
        citation="; ".join(dict.fromkeys(part.citation for part in parts if part.citation)),
        licence="; ".join(
            f"{part.name}: {part.licence}" if len(parts) > 1 else part.licence
            for part in parts
            if part.licence
        ),
        caveats=joined("caveats"),
        unsplit_sources=joined("unsplit_sources"),
        kept_out=joined("kept_out"),
    )


def _renamings(parts: Sequence[Corpus], rules: Sequence[str]) -> list[dict[str, str]]:
    renamings = [{name: name for name in part.task.classes} for part in parts]
    # A rule for one part wins over a general one, whichever was given first.
    for rule in sorted(rules, key=lambda rule: ":" in rule):
        old, _, new = rule.rpartition("=")
        if not old.strip() or not (target := class_name(new)):
            raise HatekerasError(f"--map got {rule!r}. Write it as FROM=TO, such as 1=hateful.")
        scope, _, scoped = old.partition(":")
        is_scoped = any(scope == part.name for part in parts) and bool(scoped)
        matches = [
            (renamed, name)
            for part, renamed in zip(parts, renamings, strict=True)
            if not is_scoped or part.name == scope
            if (name := find_class(scoped if is_scoped else old, part.task.classes))
        ]
        if not matches:
            known = [
                f"{p.name}:{name}" if scoped else name for p in parts for name in p.task.classes
            ]
            raise HatekerasError(f"--map {rule} names no class. {suggest(old, set(known))}")
        for renamed, name in matches:
            renamed[name] = target
    return renamings


def _require_same_classes(
    parts: Sequence[Corpus], renamings: list[dict[str, str]], *, is_mapped: bool
) -> None:
    classes = [list(dict.fromkeys(renamed.values())) for renamed in renamings]
    shared = set.intersection(*map(set, classes))
    if all(len(names) == len(shared) for names in classes):
        return
    # Once the user has mapped them, some of the data may lack a class that the rest has.
    if is_mapped and max(map(len, classes)) == len(set().union(*classes)):
        return
    listed = "; ".join(
        f"{p.name} has {quoted(names)}" for p, names in zip(parts, classes, strict=True)
    )
    raise HatekerasError(
        f"The datasets' classes differ: {listed}. Say which are the same with --map FROM=TO, once "
        "for each class to rename."
    )


def _without_leaks(parts: list[Corpus]) -> list[Corpus]:
    """Leaves out each training row whose text another part holds out."""
    held_out = [
        {key for key, role in zip(part.duplicate_keys, part.roles, strict=True) if role != "train"}
        for part in parts
    ]
    cleaned = []
    for index, part in enumerate(parts):
        others = set().union(*held_out[:index], *held_out[index + 1 :])
        leaks = np.array([key in others for key in part.duplicate_keys]) & (part.roles == "train")
        if leaks.any():
            logger.info(
                "Training rows of '%s' left out because other data holds their text out: %d",
                *(part.name, leaks.sum()),
            )
        cleaned.append(part.take(~leaks))
    return cleaned
