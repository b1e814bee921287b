"""Suggests the ready multilingual model when texts are in a language that a model cannot read."""

from collections.abc import Iterable, Sequence
from functools import cache

from hatekeras.cleaning.languages import UNDETERMINED
from hatekeras.runs.manifests import Manifest
from hatekeras.runs.packed import PACKED_MANIFEST, PackedManifest
from hatekeras.runs.ready import ready_models

_MULTILINGUAL = "moderator-multilingual"
# A message shows the ISO 639 code of any language that is not listed here.
_LANGUAGE_NAMES = {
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
    """Appends a sentence to `message` if the multilingual model could read the texts.

    Args:
        manifest: The manifest of the model that could not read them.
        languages: The ISO 639 codes of the texts. None or `und` means that a text's language is
            unknown, and then every language that the multilingual model adds is named.
    """
    seen = {code or UNDETERMINED for code in languages}
    # The first release's exports do not record their languages, so English is assumed.
    known = manifest.languages or ("en",)
    added = [code for code in _multilingual_languages() if code not in known]
    names = [_LANGUAGE_NAMES.get(code, repr(code)) for code in added if seen & {code, UNDETERMINED}]
    if not names:
        return message
    return f"{message} The ready model {_MULTILINGUAL} reads {_listed(names)}."


@cache
def _multilingual_languages() -> tuple[str, ...]:
    return PackedManifest.read(ready_models()[_MULTILINGUAL] / PACKED_MANIFEST).languages


def _listed(names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"
