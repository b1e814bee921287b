"""Explains an argument of the wrong type or name to a caller in Python."""

import os
from collections.abc import Collection, Mapping
from inspect import Parameter
from typing import Any

from hatekeras.errors import suggest
from hatekeras.files.tables.table import DataOptions
from hatekeras.recipes.error_messages import setting_names

_PLACES = ("model", "run", "start_from", "source", "encoder", "workdir")
_LISTS_OF_MODELS = ("models", "runs")


class UnknownArgumentError(TypeError):
    """A keyword that is not an option for reading data. `public` adds a suggestion to it."""

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no argument {name!r}.")
        self.name = name


def explain_unknown(
    name: str, function: str, parameters: Mapping[str, Parameter], value: Any
) -> str:
    """Says that `function` has no argument `name`, and what the caller may have meant."""
    own = (each.name for each in parameters.values() if each.kind is not each.VAR_KEYWORD)
    known = [*own, *vars(DataOptions())]
    settings = [each for each in setting_names({}) if each.endswith(f".{name}")]
    if (column := f"{name.removesuffix('s')}_column") in known:
        hint = f"Put the values in a column of the table, and name it with `{column}`."
    elif settings and "settings" in parameters:
        # Several sections may have a setting of that name.
        shown = repr(value) if isinstance(value, str | int | float) else "..."
        choices = (f"`settings={{{each!r}: {shown}}}`" for each in dict.fromkeys(settings))
        hint = f"It is a setting of the recipe, so pass {' or '.join(choices)}."
    else:
        hint = suggest(name, known, f"help(hatekeras.{function}) lists its arguments.")
    return f"{function}() has no argument {name!r}. {hint}"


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


def require_settings(settings: Any) -> None:
    if not isinstance(settings, Mapping | None):
        raise TypeError(
            f"`settings` needs a dict, and got {_kind(settings)}. Give each setting's name and "
            "value, as in `settings={'training.folds': 3}`."
        )
