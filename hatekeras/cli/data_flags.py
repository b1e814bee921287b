"""The flags that say how to read a file, declared once for every command that reads one."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_origin

from typer import Option

# Each field's metavar, which a switch lacks, and its help.
_FLAGS = {
    "text_column": ("NAME", "The column of texts.  [default: by its name]"),
    "label_column": ("NAME", "The column of labels.  [default: by its name]"),
    "split_column": ("NAME", "The column of split roles, or 'none'.  [default: split]"),
    "separator": ("MARK", "The mark between cells, or 'tab'.  [default: detected]"),
    "encoding": ("NAME", "The file's encoding, such as cp1251.  [default: detected]"),
    "sheet": ("NAME", "The sheet of a workbook.  [default: the one with texts]"),
    "no_header": (None, "The first row is data, and the columns are named 1, 2 and so on."),
    "no_quotes": (None, "Quotes are ordinary characters."),
    "skip_bad_rows": (None, "Leave out malformed rows, and count them."),
    "hateful": ("CLASS", "A hateful class. May be repeated.  [default: by the names]"),
    "map": ("[DATA:]FROM=TO", "Rename or join classes. May be repeated."),
}

Command = Callable[..., None]


def with_flags(command: Command) -> Command:
    """Gives a command one flag for each field of its first argument, a dataclass of options."""
    first, *others = inspect.signature(command).parameters.values()
    fields = dataclasses.fields(first.annotation)

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {field.name: arguments.pop(field.name) for field in fields}
        values = {
            k: tuple(v) if isinstance(v, list) else v for k, v in given.items() if v is not None
        }
        command(first.annotation(**values), **arguments)

    # In the help, the flags for reading a file come last.
    own = [_parameter(field) for field in fields if field.name not in _FLAGS]
    reading = [_parameter(field) for field in fields if field.name in _FLAGS]
    keywords = (other.replace(kind=inspect.Parameter.KEYWORD_ONLY) for other in others)
    parameters = [*own, *keywords, *reading]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(field: dataclasses.Field[Any]) -> inspect.Parameter:
    if get_origin(field.type) is Annotated:
        default = inspect.Parameter.empty if field.default is dataclasses.MISSING else field.default
        keyword = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(field.name, keyword, default=default, annotation=field.type)
    metavar, text = _FLAGS[field.name]
    option = Option(f"--{field.name.replace('_', '-')}", metavar=metavar, help=text)
    kind: Any = list[str] | None if field.default == () else field.type
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if field.default == () else field.default,
        annotation=Annotated[kind, option],
    )
