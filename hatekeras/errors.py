"""Failures that the user can mend. Each message gives the cause and the remedy."""

import difflib
import importlib.util
from collections.abc import Iterable


class HatekerasError(Exception):
    """A mistake in the input, or a fault of the surroundings, as opposed to a bug."""


class UnavailableError(HatekerasError):
    """A download failed. A default may be replaced after this; a named thing never is."""


class HeldError(HatekerasError):
    """A run was not exported, because a server would take it up and should not."""


class DivergedError(HatekerasError):
    """The loss turned NaN, as it would again from any checkpoint."""


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """Returns a sentence with the known name nearest to `name`; else `otherwise`, or all names."""
    names = sorted(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return otherwise or f"Choose from: {', '.join(names)}."


def first_line(error: BaseException) -> str:
    """Returns the gist of another library's error, to quote inside one of our messages."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(". ") if lines else type(error).__name__


def quoted(names: Iterable[object], most: int = 12) -> str:
    """Lists the user's names or values for a message, cut short if they are many or long."""
    texts = [str(name) for name in names]
    shown = ", ".join(repr(text[:40] + "..." * (len(text) > 40)) for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def require_extra(module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise HatekerasError(
            f"This command needs {module}. Install hatekeras with the extra '{extra}': in a clone, "
            f"pip install '.[{extra}]'."
        )
