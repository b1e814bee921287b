"""Works out the task of an imported Hugging Face classifier from the names of its labels."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hatekeras.data import labels
from hatekeras.data.labels import HATE, Meaning, attribute_name, find_class, meaning
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.tasks import HATEFUL_OR_NOT, KNOWN_ATTRIBUTES, Task

Activation = Literal["softmax", "sigmoid"]
_PROBLEMS: dict[str | None, Activation] = {
    "single_label_classification": "softmax",
    "multi_label_classification": "sigmoid",
}


class HeadOptions(NamedTuple):
    """The user's settings for `hatekeras import`. Each field is the flag of the same name."""

    labels: Sequence[str] = ()
    hateful: Sequence[str] = ()
    activation: Activation | None = None


class Head(NamedTuple):
    """A classifier's task, with the indices of the outputs for its classes and its attributes."""

    task: Task
    activation: Activation
    classes: list[int]
    attributes: list[int]


def read_head(source: str, names: Sequence[str], problem: str | None, options: HeadOptions) -> Head:
    """Interprets a classifier's outputs. If that is ambiguous, the error names the flag to pass.

    Args:
        names: The label of each output, from the model's config.
        problem: The config's `problem_type`, if it has one.
    """
    again = f"Run 'hatekeras import {source}' with"
    if problem == "regression":
        raise HatekerasError(f"{source} gives a number, not probabilities. Choose a classifier.")
    if options.labels and len(options.labels) != len(names):
        raise HatekerasError(f"{source} has {len(names)} outputs. Give --labels a name for each.")
    if not options.labels and any(name.upper().startswith("LABEL_") for name in names):
        raise HatekerasError(
            f"The labels of {source} are {quoted(names)}, which say nothing. {again} --labels and "
            "their names in that order, such as --labels not_hateful,hateful. Its card should say."
        )
    names = [labels.class_name(name) or "" for name in options.labels or names]
    if not all(names) or len(set(map(attribute_name, names))) < len(names):
        raise HatekerasError(f"The labels {quoted(names)} are not all different. {again} --labels.")
    activation = options.activation or _PROBLEMS.get(problem) or _infer_activation(names)
    if activation is None:
        raise HatekerasError(
            f"{source} does not say how its outputs {quoted(names)} are read. {again} "
            "--activation softmax if a text has just one of them, or --activation sigmoid if it "
            "may have several."
        )
    hateful = [find_class(name, names) or _unknown(name, names) for name in options.hateful]
    if activation == "softmax":
        hateful = hateful or list(labels.infer_hateful(names))
        if not 0 < len(set(hateful)) < len(names):
            raise HatekerasError(
                f"The classes of {source} are {quoted(names)}. {again} --hateful CLASS for each "
                "that is hateful, and leave at least one that is not."
            )
        task = Task(classes=tuple(names), hateful=tuple(n for n in names if n in hateful))
        return Head(task, activation, list(range(len(names))), [])

    hateful = hateful or [name for name in names if meaning(name) is Meaning.HATEFUL]
    if len(hateful) != 1:
        raise HatekerasError(
            f"{source} scores each of {quoted(names)}. {again} --hateful and the one of them that "
            "is to be the hate score."
        )
    named = list(map(attribute_name, names))
    task = HATEFUL_OR_NOT.with_attributes(
        name for name in named if name != "hate" and (len(names) > 1 or name in KNOWN_ATTRIBUTES)
    )
    return Head(
        task, activation, [names.index(hateful[0])], list(map(named.index, task.attributes))
    )


def _infer_activation(names: Sequence[str]) -> Activation | None:
    """Infers softmax (exclusive classes) or sigmoid (multi-label) from the names, or gives None."""
    if len(names) == 1 or sum(attribute_name(name) in KNOWN_ATTRIBUTES for name in names) > 2:
        return None if any(map(labels.is_harmless, names)) else "sigmoid"
    are_both_bad = all(meaning(name) in (*HATE, Meaning.OFFENSIVE) for name in names)
    is_choice = any(map(labels.is_harmless, names)) or (len(names) == 2 and not are_both_bad)
    return "softmax" if is_choice else None


def _unknown(name: str, names: Sequence[str]) -> str:
    raise HatekerasError(f"--hateful {name} names no label. {suggest(name, names)}")
