"""Converts the public functions' arguments to the types that the rest of the package uses."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from hatekeras.api.argument_errors import (
    UnknownArgumentError,
    check_places,
    explain_unknown,
    require_settings,
)
from hatekeras.argument_names import Arguments, Returned, naming_arguments
from hatekeras.errors import HatekerasError, needing_full_install
from hatekeras.files.tables.table import DataOptions, FrameSource
from hatekeras.reports.progress import logging_to_stderr
from hatekeras.review.places import StoreAddress, is_postgresql

if TYPE_CHECKING:
    import pandas as pd

Place: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "Place | pd.DataFrame | Sequence[Place | pd.DataFrame] | None"

SETTING_ARGUMENTS = {
    "encoder": "encoder.source",
    "epochs": "training.epochs",
    "limit": "training.limit",
    "seed": "training.seed",
    "protocol": "data.protocol",
}


def public(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Decorates a public function so that it logs its progress to standard error.

    Error messages are written with command-line flags. The wrapper rewrites them to name the Python
    arguments instead.
    """
    parameters = inspect.signature(function).parameters

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        check_places(parameters, dict(zip(parameters, arguments, strict=False)) | keywords)
        try:
            with logging_to_stderr(), needing_full_install():
                return function(*arguments, **keywords)
        except UnknownArgumentError as error:
            value = keywords.get(error.name)
            raise TypeError(
                explain_unknown(error.name, function.__name__, parameters, value)
            ) from None

    return naming_arguments(call, **vars(DataOptions()))


def sources_in(data: Data) -> list[str]:
    """Lists the sources in `data` as strings: names, paths, and a `FrameSource` per DataFrame."""
    given: Sequence[Any] = (
        () if data is None else data if isinstance(data, list | tuple) else [data]
    )
    sources: list[str] = []
    for each in given:
        if isinstance(each, str | os.PathLike):
            # A run records its sources, and must not record a database's password.
            place = os.fspath(each)
            sources.append(StoreAddress(place) if is_postgresql(place) else place)
        elif hasattr(each, "to_dict") and hasattr(each, "iloc"):
            sources.append(FrameSource(each, sum(isinstance(s, FrameSource) for s in sources)))
        else:
            raise TypeError(f"Expected a name, a path or a DataFrame, got {type(each).__name__}.")
    return sources


def data_options(reading: Mapping[str, Any]) -> DataOptions:
    """Builds `DataOptions`. A repeatable option may be a single value, and `map` may be a dict."""
    defaults, options = vars(DataOptions()), {}
    for name, value in reading.items():
        if name not in defaults:
            raise UnknownArgumentError(name)
        if name.endswith("_column") and hasattr(value, "iloc"):
            raise TypeError(f"`{name}` needs a column's name, and got its values. Pass the name.")
        if isinstance(value, Mapping):
            value = [f"{old}={new}" for old, new in value.items()]
        if defaults[name] == () and value is not None:
            value = tuple(map(str, value if isinstance(value, list | tuple | set) else [value]))
        options[name] = defaults[name] if value is None else value
    return DataOptions(**options)


def overrides(settings: Mapping[str, Any] | None, **flags: Any) -> dict[str, Any]:
    """Merges `settings` with the arguments that are shorthand for a setting, such as `epochs`."""
    require_settings(settings)
    given = {SETTING_ARGUMENTS[name]: value for name, value in flags.items() if value is not None}
    joined = {**(settings or {}), **given}
    return {key: os.fspath(v) if isinstance(v, os.PathLike) else v for key, v in joined.items()}


def parse_share(value: float | str, flag: str) -> float:
    """Parses `0.9` or `90%` as a fraction. A bare number over 1 is read as a percentage."""
    try:
        share = float(str(value).strip().removesuffix("%"))
    except ValueError:
        share = -1
    share /= 100 if "%" in str(value) or share > 1 else 1
    if not 0 <= share <= 1:
        raise HatekerasError(f"{flag} got {value!r}. Give a share such as 0.9 or 90%.")
    return share
