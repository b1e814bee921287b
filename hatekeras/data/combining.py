"""Joins several corpora into one, renaming their classes as `--map` says."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hatekeras.data.corpus import Corpus
from hatekeras.data.labels import class_key, class_name, find_class, infer_hateful
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.tasks import Task

logger = logging.getLogger(__name__)


# A renaming maps each of a corpus's class names to its new name.
Renaming = dict[str, str]


def with_shared_task(parts: Sequence[Corpus], renamings: Sequence[Renaming]) -> list[Corpus]:
    """Renames each corpus's classes, and gives all of them one `Task` with every class."""
    task = parts[0].task
    classes = tuple(dict.fromkeys(new for renamed in renamings for new in renamed.values()))
    pairs = list(zip(parts, renamings, strict=True))
    if any(old != new for renamed in renamings for old, new in renamed.items()) or not task.hateful:
        carried = {renamed[name] for part, renamed in pairs for name in part.task.hateful}
        hateful = infer_hateful(classes) or tuple(name for name in classes if name in carried)
        task = Task(classes=classes, hateful=hateful)
    return [part.relabel(task, renamed) for part, renamed in pairs]


def combine(parts: Sequence[Corpus]) -> Corpus:
    """Joins corpora that share a task, and drops training rows that another corpus holds out."""
    return concatenate(_without_leaks(parts) if len(parts) > 1 else parts)


def concatenate(parts: Sequence[Corpus]) -> Corpus:
    """Joins corpora that share a task, keeping every row."""

    def joined(attribute: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item for part in parts for item in getattr(part, attribute)))

    return replace(
        parts[0],
        name="+".join(part.name for part in parts),
        ids=np.concatenate([part.ids for part in parts]),
        texts=np.concatenate([part.texts for part in parts]),
        labels=np.concatenate([part.labels for part in parts]),
        splits=np.concatenate([part.splits for part in parts]),
        attributes={
            name: np.concatenate([part.attribute(name) for part in parts])
            for name in joined("attributes")
        },
        weights=_joined_weights(parts),
        groups=_joined_groups(parts),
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


def _joined_weights(parts: Sequence[Corpus]) -> NDArray[np.int64] | None:
    """Concatenates the corpora's sampling weights, or returns None if none of them has any.

    The rows of a corpus without weights get the mean weight, so that each corpus counts in
    proportion to its number of rows.
    """
    known = [part.weights[part.weights > 0] for part in parts if part.weights is not None]
    if not known:
        return None
    mean = round(np.concatenate(known).mean()) if any(map(len, known)) else 1
    return np.concatenate(
        [np.full(len(p), mean) if p.weights is None else p.weights for p in parts]
    )


def _joined_groups(parts: Sequence[Corpus]) -> NDArray[np.object_] | None:
    if all(part.groups is None for part in parts):
        return None
    return np.concatenate(
        [np.full(len(p), "", object) if p.groups is None else p.groups for p in parts]
    )


def parse_map(parts: Sequence[Corpus], rules: Sequence[str]) -> list[Renaming]:
    """Returns each corpus's new class names, from the `--map` rules `FROM=TO` or `DATA:FROM=TO`.

    Spellings of one class, such as `not_hate` and `Not hate`, also get one name in all corpora.
    """
    renamings = [{name: name for name in part.task.classes} for part in parts]
    # Rules for one dataset are applied last, so that they override the general rules.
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
    spelling: dict[str, str] = {}
    return [
        {old: spelling.setdefault(class_key(new), new) for old, new in renamed.items()}
        for renamed in renamings
    ]


def have_same_classes(renamings: Sequence[Renaming], *, is_mapped: bool) -> bool:
    classes = [set(renamed.values()) for renamed in renamings]
    # Without `--map`, all datasets must have the same classes. With it, the user has matched the
    # classes by hand, so it is enough that one dataset has all of them.
    has_every_class = [names == set().union(*classes) for names in classes]
    return any(has_every_class) if is_mapped else all(has_every_class)


def different_classes(parts: Sequence[Corpus], renamings: Sequence[Renaming]) -> HatekerasError:
    classes = [dict.fromkeys(renamed.values()) for renamed in renamings]
    listed = "; ".join(
        f"{p.name} has {quoted(names)}" for p, names in zip(parts, classes, strict=True)
    )
    return HatekerasError(
        f"The datasets' classes differ: {listed}. Say which are the same with --map FROM=TO, once "
        "for each class to rename."
    )


def _without_leaks(parts: Sequence[Corpus]) -> list[Corpus]:
    """Drops each training row whose text is in a held-out split of another of the corpora."""
    held_out = [
        {
            key
            for key, split in zip(part.duplicate_keys, part.splits, strict=True)
            if split != "train"
        }
        for part in parts
    ]
    cleaned = []
    for index, part in enumerate(parts):
        others = set().union(*held_out[:index], *held_out[index + 1 :])
        leaks = np.array([key in others for key in part.duplicate_keys]) & (part.splits == "train")
        if leaks.any():
            logger.info(
                "Training rows of '%s' left out because other data holds their text out: %d",
                part.name,
                leaks.sum(),
            )
        cleaned.append(part.take(~leaks))
    return cleaned
