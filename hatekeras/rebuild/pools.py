"""Turns each public dataset into a table of training texts and what is known of them.

The columns are `text`, `source`, `hate` (NaN if it is not labelled), the six attributes (likewise),
`is_civil` and `is_friendly`. The most useful rows tend to come first.
"""

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.data.identities import GROUPS
from hatekeras.rebuild.schema import read_phrases
from hatekeras.tasks import KNOWN_ATTRIBUTES

# The first are labelled for hate of every kind. The second are what a site mostly sees.
HATE_SETS, ORDINARY_SETS = ("dynahate", "mhs", "hatemoji"), ("wikitalk", "cmv", "goemotions")
# About one window of 96 tokens.
WINDOW_WORDS = 68

_GENDERS = r"(?:wo)?m[ae]n\b|female|feminis|girl"
_OTHER_GROUPS = "|".join(
    [
        *(rf"{group.adjective}s?\b" for group in GROUPS if group.adjective != "female"),
        r"islam|jew|rac(?:e|es|ial)\b|ethnic|migra|illegals|homosex|queer|lgbt|hispanic|gyps|disab",
    ]
)
_VIOLENCE = r"kill|shoot|shot\b|hang|burn|die\b|dead\b|death|beat|destroy|hurt|rape|punch|bomb"
_FRIENDLY = ("admiration", "approval", "gratitude", "joy", "love")
_HOSTILE = ("anger", "annoyance", "disgust")
# The targets for a label that no teacher's score softens.
_HARDLY, _SURELY = 0.02, 0.9


class Known(NamedTuple):
    """What a dataset's labels say. `interest` is how much likelier a row is to come early."""

    hate: ArrayLike = np.nan
    is_civil: ArrayLike = False
    is_friendly: ArrayLike = False
    interest: ArrayLike = 1.0
    attributes: dict[str, ArrayLike] | None = None


def _has_any(rows: Corpus, names: tuple[str, ...]) -> np.ndarray:
    return np.any([rows.attribute(name) > 0 for name in names], axis=0)


def _labelled(rows: Corpus) -> Known:
    # Time goes by tokens, and is best spent on the short, hard texts.
    words = np.array([len(text.split()) for text in rows.texts])
    return Known(rows.is_hateful, interest=np.minimum(30 / np.maximum(words, 1), 1) ** 2)


def _edos(rows: Corpus) -> Known:
    is_threat = rows.attribute("sexist_threat") > 0
    return Known(
        hate=np.where(rows.is_hateful, 1, np.nan),
        interest=1 + rows.is_hateful + 20 * is_threat,
        attributes={"threat": np.where(is_threat, 0.8, np.nan)},
    )


def _davidson(rows: Corpus) -> Known:
    # Its annotators called most slurs only offensive, so its classes do not say what is hate.
    return Known(is_civil=rows.labels == rows.task.classes.index("neither"))


def _toxic_spans(rows: Corpus) -> Known:
    interest = 1 + 30 * rows.attribute("threat") + 5 * rows.attribute("profanity")
    return Known(interest=interest, attributes=dict(rows.attributes))


def _wikitalk(rows: Corpus) -> Known:
    is_toxic = _has_any(rows, ("toxicity",))
    return Known(is_civil=~is_toxic, interest=1 + 50 * is_toxic, attributes=dict(rows.attributes))


def _cmv(rows: Corpus) -> Known:
    return Known(is_civil=~_has_any(rows, ("personal_attack",)))


def _goemotions(rows: Corpus) -> Known:
    is_civil = ~_has_any(rows, _HOSTILE)
    return Known(is_civil=is_civil, is_friendly=is_civil & _has_any(rows, _FRIENDLY))


def _germeval(rows: Corpus) -> Known:
    # Its abuse may be of any group, such as a party, so it does not say what is hate.
    is_toxic = _has_any(rows, ("toxicity",))
    classes = np.array(rows.task.classes)[rows.labels]
    attributes: dict[str, ArrayLike] = {
        "toxicity": np.where(is_toxic, _SURELY, _HARDLY),
        "insult": np.where(classes == "insult", _SURELY, np.where(is_toxic, np.nan, _HARDLY)),
    }
    hate = np.where(classes == "abuse", np.nan, 0)
    return Known(hate, is_civil=~is_toxic, interest=1 + is_toxic, attributes=attributes)


def _told(rows: Corpus) -> Known:
    # One vote of three for an attack on identity leaves it in doubt.
    is_attack = _has_any(rows, ("identity_attack",))
    return Known(
        hate=np.where(is_attack & ~rows.is_hateful, np.nan, rows.is_hateful),
        is_civil=~_has_any(rows, ("toxicity",)),
        interest=1 + 10 * is_attack,
        attributes={
            name: np.clip(each, _HARDLY, _SURELY) for name, each in rows.attributes.items()
        },
    )


def _ousidhoum(rows: Corpus) -> Known:
    # Its tweets were found by their slurs, and many that are not labelled hateful still are.
    return Known(hate=np.where(rows.is_hateful, 1, 0.2), interest=1 + 5 * rows.is_hateful)


READINGS: dict[str, Callable[[Corpus], Known]] = {
    "dynahate": _labelled,
    "mhs": _labelled,
    "hatemoji": _labelled,
    "edos": _edos,
    "davidson": _davidson,
    "toxic-spans": _toxic_spans,
    "wikitalk": _wikitalk,
    "cmv": _cmv,
    "goemotions": _goemotions,
    "gahd": _labelled,
    "germeval2018": _germeval,
    "told-br": _told,
    "ousidhoum-fr": _ousidhoum,
    "ousidhoum-ar": _ousidhoum,
}


def pool_of(rows: Corpus) -> pd.DataFrame:
    """Returns a dataset's rows in an order that depends on them alone."""
    known = READINGS[rows.name](rows)
    columns = dict.fromkeys(KNOWN_ATTRIBUTES, np.nan) | (known.attributes or {}) | known._asdict()
    del columns["attributes"]
    pool = pd.DataFrame({"text": list(map(_unmasked, rows.texts)), "source": rows.name, **columns})
    pool["hate"] = pool["hate"].astype(float)
    # Any part of a civil comment is civil. What makes another rude may be in one part only.
    pool["text"] = [
        list(excerpts(text)) if is_civil else [text]
        for text, is_civil in zip(pool["text"], pool["is_civil"], strict=True)
    ]
    pool = pool.explode("text").dropna(subset="text").drop_duplicates("text")
    is_long = pool["text"].str.split().str.len() > WINDOW_WORDS
    pool = pool[pool["hate"].notna() | ~is_long].reset_index(drop=True)
    # False alarms come from harmless talk of groups and of violence.
    is_tricky = names_group(pool["text"]) | _contains(pool["text"], _VIOLENCE)
    interest = pool.pop("interest") * np.where(is_tricky & pool["is_civil"], 6, 1)
    chance = (key_hashes(pool["text"]) + 1.0) / 2**64
    return pool.iloc[np.argsort(-np.log(chance) / interest.to_numpy(), kind="stable")]


def excerpts(text: str) -> Iterator[str]:
    """Cuts a text into windows, which like a model's own take no notice of sentences."""
    words = re.findall(r"\S+\s*", text)
    for start in range(0, len(words), WINDOW_WORDS):
        start = max(min(start, len(words) - WINDOW_WORDS), 0)
        yield "".join(words[start : start + WINDOW_WORDS]).strip()


def names_group(texts: pd.Series, *, genders: bool = True) -> pd.Series:
    return _contains(texts, f"{_OTHER_GROUPS}|{_GENDERS}" if genders else _OTHER_GROUPS)


def _contains(texts: pd.Series, starts: str) -> pd.Series:
    return texts.str.contains(rf"\b(?:{starts})", case=False)


def _unmasked(text: str) -> str:
    """Fills in what a dataset has masked, so that a mask does not give the dataset away."""
    if "[" not in text:
        return text
    rng = Random(text)
    text = re.sub(r"\[NAME\]", lambda _: rng.choice(read_phrases().names), text)
    text = text.replace("[RELIGION]", rng.choice(["Christian", "Hindu", "Jewish", "Muslim"]))
    return text.replace("[USER]", "@user").replace("[URL]", "https://example.org")
