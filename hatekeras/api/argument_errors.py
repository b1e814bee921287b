"""Explains an argument of the wrong type or name to a caller in Python."""

import os
from collections.abc import Collection, Mapping
from inspect import Parameter
from typing import Any

_PLACES = ("model", "run", "start_from", "source", "encoder", "workdir")
_LISTS_OF_MODELS = ("models", "runs")


def check_places(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> None:
    """Checks each of a call's arguments that names a model, a recipe or a folder."""
    for name, value in given.items():
        if name not in parameters or value is parameters[name].default:
            continue
        if name in _PLACES:
            require_place(name, value)
        elif name in _LISTS_OF_MODELS:
            _require_models(name, value)


def require_place(argument: str, value: Any) -> None:
    """Raises unless `value` is a name or a path. A `TrainedRun` counts as its path."""
    if isinstance(value, str | os.PathLike):
        return
    if hasattr(value, "iloc"):
        remedy = "Name the model or the recipe first, and pass the table as `data`."
    elif hasattr(value, "predict_proba"):
        remedy = (
            "An estimator stores no run. Train one with hatekeras.fit, or pass the estimator's "
            "probabilities to hatekeras.compare as `scores`."
        )
    elif hasattr(value, "predict_frame"):
        remedy = "Pass the name or the path that you gave to hatekeras.load."
    else:
        remedy = "Pass a string or a Path."
    raise TypeError(f"`{argument}` needs a name or a path, and got {_kind(value)}. {remedy}")


def _require_models(argument: str, value: Any) -> None:
    if isinstance(value, str | os.PathLike):
        raise TypeError(f"`{argument}` needs a list, even of one model. Pass [{value!r}].")
    is_list = isinstance(value, Collection) and not hasattr(value, "columns")
    for each in value if is_list else [value]:
        require_place(argument, each)
    if not len(value):
        raise TypeError(f"`{argument}` is empty. Pass a list of models, such as ['moderator'].")


def _kind(value: Any) -> str:
    return "None" if value is None else f"a value of the type {type(value).__name__}"
