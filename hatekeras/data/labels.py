"""Normalises labels into class names, and infers from a name whether the class is hateful."""

import functools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import Enum, auto
from typing import Any

from hatekeras.files.tables.table import as_text

# These values mean that the label is missing. "none" is not among them, because it is a usual name
# for the harmless class.
_NO_LABEL = {"", "na", "n/a", "#n/a", "nan", "null", "<na>", r"\n", "?"}
_NUMBER = re.compile(r"[-+]?(\d{1,30}([.,]\d{0,30})?|\.\d{1,30})(e[-+]?\d{1,2})?")
_NEGATION = re.compile(r"(?:not|non|no|kein|sin)(.+)")
_FREE_OF = re.compile(r"hate(?:free|less)")
_HATE = re.compile(
    r"(?:is|identity)?(?:hate(?:ful)?(?:speech|content)?|hatred|odio|hass|haine)(?:votes)?"
    r"|hs|identityattack"
)
_KINDS_OF_HATE = re.compile(
    r"(?:racis|sexis|ableis|misogyn|antisemit|bigot|(?:homo|trans|xeno|islamo)phob)\w{0,5}"
)
_OFFENSIVE = re.compile(
    r"(?:is)?(?:offen[sc]|(?:severe)?toxic|abus|insult|profan|obscen|threat).*|off"
)
_BENIGN = re.compile(r"neither|none|not|normal|neutral|ok|okay|fine|clean|safe|benign|harmless")
# This maps the column names of Jigsaw's datasets and similar ones to the attributes' names.
_ATTRIBUTES = {
    "toxic": "toxicity",
    "is_toxic": "toxicity",
    "target": "toxicity",
    "severe_toxic": "severe_toxicity",
    "obscene": "profanity",
    "identity_hate": "identity_attack",
}
_YES_AND_NO = (("1", "0"), ("true", "false"), ("yes", "no"), ("y", "n"))
_DIGITS = {name: digit for pair in _YES_AND_NO for name, digit in zip(pair, "10", strict=True)}


class Meaning(Enum):
    """What a class name says about its texts. `KIND_OF_HATE` is for names such as "racism"."""

    HATEFUL = auto()
    KIND_OF_HATE = auto()
    OFFENSIVE = auto()
    BENIGN = auto()
    # A negated name says only what is absent: a "not hate" text may still be offensive.
    NEGATED = auto()


HATE = (Meaning.HATEFUL, Meaning.KIND_OF_HATE)


@functools.lru_cache(maxsize=4096)
def _normalise(text: str) -> str | None:
    # Encoding and decoding replaces lone surrogates, which could not be saved with the model.
    text = text.encode(errors="replace").decode()
    visible = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    name = " ".join("".join(visible).casefold().replace("\0", " ").split())
    name = re.sub(r"(?<=\w)\.$", "", name)
    if _NUMBER.fullmatch(name):
        # Numbers get one spelling, so that "1.0" and "1" are the same class. Adding 0 turns -0 into
        # 0.
        return f"{Decimal(name.replace(',', '.')).normalize() + 0:f}"
    return None if name in _NO_LABEL else name


def class_name(label: Any) -> str | None:
    """Returns a label in lower case, with `1.0` as `1`, or None if it marks a missing value."""
    return _normalise(as_text(label) or "")


def spellings(counts: Counter[str]) -> dict[str, str]:
    """Maps each label to the commonest spelling of its class."""
    # A column may mix 1, true and yes, which all become "1". Their opposites become "0".
    if len(counts) > 2 and _DIGITS.keys() >= counts.keys():
        return {name: _DIGITS[name] for name in counts}
    keys = {name: class_key(name) for name in counts}
    by_key = {keys[name]: name for name in sorted(counts, key=lambda name: (counts[name], name))}
    return {name: by_key[key] for name, key in keys.items()}


def number(name: str) -> float:
    """Returns the number that a class name such as `0.5`, `50%` or `yes` stands for, or NaN."""
    digits = _DIGITS.get(name, name).removesuffix("%").strip().replace(",", ".")
    return float(digits) / (100 if "%" in name else 1) if _NUMBER.fullmatch(digits) else math.nan


def class_key(label: Any) -> str:
    """Returns a key that is equal for spellings of one class, such as `not_hate` and `Not hate`."""
    name = class_name(label) or ""
    return re.sub(r"(?<=[^\W\d_])[ _-]+(?=[^\W\d_])", "", name)


def find_class(label: str, classes: Iterable[str]) -> str | None:
    return next((name for name in classes if class_key(name) == class_key(label)), None)


def in_order(classes: Iterable[str]) -> tuple[str, ...]:
    """Sorts classes numerically or alphabetically, so that row order does not affect indices."""
    return tuple(
        sorted(classes, key=lambda name: (float(name) if _NUMBER.fullmatch(name) else 0, name))
    )


def meaning(name: str) -> Meaning | None:
    """Returns what a class or column name means, or None if the name is not recognised."""
    key = class_key(name)
    for pattern, found in (
        (_BENIGN, Meaning.BENIGN),
        (_FREE_OF, Meaning.NEGATED),
        (_HATE, Meaning.HATEFUL),
        (_KINDS_OF_HATE, Meaning.KIND_OF_HATE),
        (_OFFENSIVE, Meaning.OFFENSIVE),
    ):
        if pattern.fullmatch(key):
            return found
    negated = _NEGATION.fullmatch(key)
    return Meaning.NEGATED if negated and meaning(negated[1]) else None


def is_harmless(name: str) -> bool:
    return meaning(name) in (Meaning.BENIGN, Meaning.NEGATED) or name == "other"


def attribute_name(name: str) -> str:
    """Returns the attribute that a column or label names: `Obscene` gives `profanity`."""
    plain = re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
    return _ATTRIBUTES.get(plain, plain)


def infer_hateful(classes: Sequence[str], column: str = "") -> tuple[str, ...]:
    """Returns the hateful classes if their names leave no doubt, and otherwise an empty tuple.

    Args:
        classes: The class names.
        column: The label column's name. A name such as `is_hate` makes `1` or `yes` hateful.
    """
    meanings = {name: meaning(name) for name in classes}

    def named(*wanted: Meaning) -> tuple[str, ...]:
        return tuple(name for name in classes if meanings[name] in wanted)

    hateful = named(*HATE)
    # An unknown name with "hate" in it is ambiguous: "hate_race" is hateful, but "hate_overturned"
    # is not.
    if any("hate" in name and name_meaning is None for name, name_meaning in meanings.items()):
        return ()
    # If a class is named "racism" and none is named "hate", an unrecognised name may be another
    # kind of hate. In that case, the hateful classes are inferred only if every name is recognised.
    if hateful and (named(Meaning.HATEFUL) or None not in meanings.values()):
        return hateful
    if len(classes) == 2 and sum(map(is_harmless, classes)) == 1:
        return named(Meaning.OFFENSIVE)
    is_yes_or_no = any(set(classes) <= set(pair) for pair in _YES_AND_NO)
    if is_yes_or_no and meaning(column) in (*HATE, Meaning.OFFENSIVE):
        return tuple(name for name in classes if name in ("1", "true", "yes", "y"))
    return ()
