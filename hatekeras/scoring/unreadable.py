"""Tells the user when the ready multilingual model reads what another model cannot."""

from collections.abc import Iterable, Sequence
from functools import cache

from hatekeras.cleaning.languages import UNDETERMINED
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.packed import PACKED_MANIFEST, PackedManifest
from hatekeras.runs.ready import ready_models

_MULTILINGUAL = "moderator-multilingual"
# Any other language goes by its code.
_NAMES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi",
    "it": "Italian",
    "ko": "Korean",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "tr": "Turkish",
    "zh": "Chinese",
}


def with_multilingual_hint(
    message: str, manifest: Manifest, languages: Iterable[str | None] = (None,)
) -> str:
    """Adds to `message` which of `languages` the multilingual model reads and this one does not.

    Args:
        languages: Codes. None or `und` is a language that is not known, and so may be any.
    """
    met = {code or UNDETERMINED for code in languages}
    # An export of format 1 does not record its languages.
    own = manifest.languages or ("en",)
    gained = [code for code in _multilingual_languages() if code not in own]
    names = [_NAMES.get(code, repr(code)) for code in gained if met & {code, UNDETERMINED}]
    if not names:
        return message
    return f"{message} The ready model {_MULTILINGUAL} reads {_listed(names)}."


@cache
def _multilingual_languages() -> tuple[str, ...]:
    return PackedManifest.read(ready_models()[_MULTILINGUAL] / PACKED_MANIFEST).languages


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
