"""Errors that the user can fix. Each message gives the cause and the remedy."""

import difflib
import importlib.util
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# The light install (hatekeras-light) lacks these modules.
FULL_INSTALL = (
    "gensim",
    "h5py",
    "keras",
    "matplotlib",
    "py3langid",
    "pyarrow",
    "scipy",
    "sklearn",
    "tensorflow",
    "tensorflow_hub",
    "tensorflow_serving",
    "tensorflow_text",
)


class HatekerasError(Exception):
    """A problem with the input or the environment, as opposed to a bug."""


class InvalidInputError(HatekerasError, ValueError):
    """Bad input to the estimator, for which scikit-learn expects a `ValueError`."""


class UnavailableError(HatekerasError):
    """A dataset or encoder is unavailable. Only a default may fall back to another one."""


class ExportRefusedError(HatekerasError):
    """A run was not exported, because it is unfit to serve and a server would load it."""


class DivergedError(HatekerasError):
    """The loss became NaN. Resuming from a checkpoint would diverge again."""


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """Suggests the known name closest to `name`. Failing that, returns `otherwise` or a list."""
    names = sorted(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return otherwise or f"Choose from: {', '.join(names)}."


def first_line(error: BaseException) -> str:
    """Returns the first line of another library's error, to quote in one of our messages."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(". ") if lines else type(error).__name__


def quoted(names: Iterable[object], most: int = 12) -> str:
    """Lists the user's names or values for a message, cut short if they are many or long."""
    texts = [str(name) for name in names]
    shown = ", ".join(repr(text[:40] + "..." if len(text) > 40 else text) for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def require_extra(module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise HatekerasError(
            f"This command needs {module}. Install hatekeras with the extra '{extra}': in a clone, "
            f"pip install '.[{extra}]'."
        )


@contextmanager
def needing_full_install() -> Iterator[None]:
    """Explains a failed import of what the light install leaves out."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (module := str(error.name).partition(".")[0]) not in FULL_INSTALL:
            raise
        raise HatekerasError(
            f"This needs {module}. The light install lacks it, and only scores and serves: ready "
            "models, packed runs, ONNX exports and, with --engine onnx, your own transformers. For "
            "the rest, run 'pip uninstall hatekeras-light', and then 'pip install .' in a clone."
        ) from error
