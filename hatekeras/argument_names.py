"""Rewrites an error's command-line flags as keyword arguments, for a caller in Python.

Every message is written once, for the command line. On its way out of a public function,
`--split all` becomes `split='all'`, and `--set a.b=1` becomes `settings={'a.b': 1}`.
"""

import functools
import inspect
import json
import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from hatekeras.errors import HatekerasError

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# Only these flags are named differently from their arguments. Any other flag is the argument's name
# with hyphens in place of underscores.
FLAG_SPELLINGS = {"settings": "--set", "start_from": "--from"}
_ARGUMENTS = {flag: name for name, flag in FLAG_SPELLINGS.items()}

# If one of these words follows a flag in a message, it is prose. Any other word is the flag's
# value.
_SENTENCE_WORDS = (
    "a|again|alone|already|also|an|and|are|as|at|but|by|can|cannot|chooses|counts|does|each|"
    "for|from|gives|goes|got|has|if|in|instead|into|is|keeps|lists|may|means|must|names|needs|"
    "of|on|one|only|or|out|reads|says|sets|so|takes|than|that|the|then|they|to|too|unless|was|"
    "when|where|which|will|with|without|would|writes"
)
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)"""
_VALUE = rf"{_QUOTED}|(?!--|(?:{_SENTENCE_WORDS})[.,:;]?(?:\s|$))\S*[^\s.,:;)]"
_FLAG = rf"(--[a-z][a-z-]*)(?: ({_VALUE}))?"
# Quoted text is a user's value or a whole shell command, so it is matched and left as it is.
_QUOTED_OR_FLAGS = re.compile(rf"{_QUOTED}|(?<![^\s(]){_FLAG}(?: {_FLAG})*")

_is_command_line = ContextVar("is_command_line", default=False)


@contextmanager
def keeping_flags() -> Iterator[None]:
    """Leaves errors as they were written, for the command line."""
    token = _is_command_line.set(True)
    try:
        yield
    finally:
        _is_command_line.reset(token)


def naming_arguments(
    function: Callable[Arguments, Returned], **other_defaults: Any
) -> Callable[Arguments, Returned]:
    """Decorates a public function, so that its errors name arguments in place of flags.

    Args:
        **other_defaults: The defaults of the arguments that the function takes through `**`.
    """
    parameters = inspect.signature(function).parameters
    defaults = other_defaults | {name: each.default for name, each in parameters.items()}
    switches = {name for name, default in defaults.items() if default is False}

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        try:
            return function(*arguments, **keywords)
        except HatekerasError as error:
            if not _is_command_line.get():
                error.args = (with_argument_names(str(error), switches),)
            raise

    return call


def with_argument_names(message: str, switches: Container[str] = ()) -> str:
    """Returns `message` with each flag as an argument. `switches` are the ones set to True."""

    def rewrite(found: re.Match[str]) -> str:
        if not found[0].startswith("--"):
            return found[0]
        values: dict[str, list[str]] = {}
        for flag, value in re.findall(_FLAG, found[0]):
            name = _ARGUMENTS.get(flag, flag.removeprefix("--").replace("-", "_"))
            values.setdefault(name, []).extend([value] if value else [])
        arguments = (_argument(name, given, name in switches) for name, given in values.items())
        return f"`{', '.join(arguments)}`"

    return _QUOTED_OR_FLAGS.sub(rewrite, message)


def _argument(name: str, values: list[str], is_switch: bool) -> str:
    if not values:
        return f"{name}=True" if is_switch else name
    if name == "settings":
        pairs = [value.partition("=") for value in values]
        entries = (f"{key!r}: {_literal(value) if value else '...'}" for key, _, value in pairs)
        return f"settings={{{', '.join(entries)}}}"
    literals = ", ".join(map(_literal, values))
    return f"{name}=[{literals}]" if len(values) > 1 else f"{name}={literals}"


def _literal(value: str) -> str:
    """Returns the Python spelling of a value that was written for the shell."""
    if re.fullmatch(_QUOTED, value):
        return value
    if value.startswith("[") and value.endswith("]"):
        return f"[{', '.join(map(_literal, value[1:-1].split(',')))}]"
    try:
        return repr(json.loads(value))
    except ValueError:
        return repr(value)
