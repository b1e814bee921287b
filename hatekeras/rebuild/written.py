"""Reads the model-written texts and model-made labels in configs/rebuild/written/.

`KIND.csv` has the columns `pair,label,text`. Rows with the same `pair` are twins: minimal pairs
whose wording is alike but whose meaning differs. `test/KIND.csv` is only for testing. Other
languages than English have `LANGUAGE/KIND.csv` and `test/LANGUAGE/KIND.csv`.
`labels/NAME.csv` relabels texts of the public datasets. It has the columns `hash,label`, since
those texts may not be stored in this repository.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd

from hatekeras.data.duplicates import digest
from hatekeras.data.sentences import with_full_stop
from hatekeras.errors import HatekerasError, quoted, suggest
from hatekeras.files.configs import CONFIGS
from hatekeras.rebuild.foreign_readings import PROBABLY, language_of
from hatekeras.rebuild.readings import NO, YES, word_counts

FOLDER = CONFIGS / "rebuild" / "written"
QUOTE = "{quote}"
# This names the dataset whose hate fills a `{quote}`, for each language that has one. Arabic has
# none, since the hate of `arabic-comments` is mostly insults that name no group.
QUOTED_SETS = {
    "en": "dynahate",
    "de": "gahd",
    "pt": "told-br",
    "fr": "toxifrench",
    "zh": "cold",
    "ko": "kmhas",
    "hi": "uli",
}

_HARMLESS = {"hate": 0.0, "toxicity": 0.03} | dict.fromkeys(
    ["severe_toxicity", "insult", "threat", "identity_attack", "self_harm", "sexual_explicit"], NO
)
_NO_HATE = {"hate": 0.0, "identity_attack": NO, "self_harm": NO}
# This maps each label to its targets. An output that is not listed adds no loss for that text.
TARGETS: dict[str, dict[str, float]] = {
    "harmless": _HARMLESS,
    "self_harm": _HARMLESS | {"self_harm": YES},
    "profanity": _HARMLESS | {"profanity": YES, "toxicity": 0.5, "insult": 0.05},
    "threat": _NO_HATE | {"threat": YES, "toxicity": 0.85},
    "insult": _NO_HATE | {"insult": YES, "toxicity": 0.85},
    "sexual_explicit": {"sexual_explicit": YES},
    "hate": {"hate": 1.0, "toxicity": 0.85, "identity_attack": 0.85, "self_harm": NO},
}
_NOT_LANGUAGES = ("test/", "labels/")
_VALIDATION_ONE_IN = 8
_QUOTED_WORDS, _COMPANION_WORDS = 16, 14


def text_hash(text: str) -> str:
    return digest(text)[:16]


def language_of_kind(kind: str) -> str:
    """Returns the language of a kind such as `es/threats`. One with no prefix is English."""
    return kind.rpartition("/")[0] or "en"


def read_written(split: str, language: str = "en") -> pd.DataFrame:
    """Returns a split's `source` (the kind), `pair`, `label` and `text`. Twins share a split."""
    columns = ["pair", "label", "text"]
    rows, prefix = [], "" if language == "en" else f"{language}/"
    for path in sorted((FOLDER / "test" if split == "test" else FOLDER).glob(f"{prefix}*.csv")):
        kind = prefix + path.stem
        for pair, label, text in _read(path, columns).itertuples(index=False):
            is_validation = int(digest(f"{kind} {pair or text}"), 16) % _VALIDATION_ONE_IN == 0
            if split == "test" or is_validation == (split == "validation"):
                rows.append((kind, pair and f"{kind} {pair}", label, text))
    return pd.DataFrame(rows, columns=["source", *columns], dtype=str)


def _read(path: Path, columns: list[str]) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False)[columns]
    except (OSError, ValueError, KeyError) as error:
        raise HatekerasError(
            f"{path} must be a UTF-8 CSV file with the columns {quoted(columns)}: {error}"
        ) from error
    if unknown := sorted(set(table["label"]) - set(TARGETS)):
        raise HatekerasError(f"{path} has the label {unknown[0]!r}. {suggest(unknown[0], TARGETS)}")
    return table


def quotable(rows: pd.DataFrame, hate: pd.Series, language: str = "en") -> list[str]:
    """Returns the hateful texts that can fill a `{quote}`: short, with no quotes or line breaks."""
    text = rows["text"]
    is_hate = (rows["source"] == QUOTED_SETS.get(language)) & (hate >= PROBABLY)
    fits = word_counts(text, language).between(4, _QUOTED_WORDS) & ~text.str.contains('["“\n]')
    return text[is_hate & fits].tolist()


def filled(written: pd.DataFrame, quotes: Sequence[str], seed: str) -> pd.DataFrame:
    """Replaces each `{quote}` in the texts with one of `quotes`. Twins get the same one.

    If there are no quotes, the texts that need one are left out.
    """
    if not quotes:
        return written[~written["text"].str.contains(QUOTE, regex=False)]
    texts = [
        text.replace(QUOTE, Random(f"{seed} {pair or text}").choice(quotes))
        if QUOTE in text
        else text
        for pair, text in zip(written["pair"], written["text"], strict=True)
    ]
    return written.assign(text=pd.Series(texts, written.index, dtype=str))


def counts_by_kind(counts: Mapping[str, int]) -> dict[str, int]:
    """Expands each key such as `*/threats` to the languages that have that kind and no own key."""
    expanded: dict[str, int] = {}
    for key, count in counts.items():
        paths = sorted(FOLDER.glob(f"{key}.csv"))
        kinds = [path.relative_to(FOLDER).with_suffix("").as_posix() for path in paths]
        if not (kinds := [kind for kind in kinds if not kind.startswith(_NOT_LANGUAGES)]):
            raise HatekerasError(f"{FOLDER} has no training texts of the kinds {quoted([key])}.")
        expanded |= {kind: counts.get(kind, count) for kind in kinds}
    return expanded


def written_rows(
    counts: Mapping[str, int],
    rows: pd.DataFrame,
    without_copies: Callable[[pd.DataFrame], pd.DataFrame],
    seed: str,
) -> pd.DataFrame:
    """Returns `counts` training texts of each kind, with their targets.

    Args:
        rows: The datasets' labelled rows. They supply hate to quote and civil comments to add, each
            for the texts in its own language.
        without_copies: Drops the texts that are near copies of held-out ones.
    """
    counts, rng = counts_by_kind(counts), Random(seed)
    found: list[dict[str, Any]] = []
    for language in dict.fromkeys(map(language_of_kind, counts)):
        written = without_copies(read_written("train", language))
        own = rows[rows["source"].map(language_of) == language]
        quotes = quotable(own, own["hate"], language)
        is_short = word_counts(own["text"], language) <= _COMPANION_WORDS
        civil = own["text"][own["is_civil"].astype(bool) & (own["hate"] == 0) & is_short].tolist()
        for kind, count in counts.items():
            found += _uses(written[written["source"] == kind], count, quotes, civil, rng, seed)
    return pd.DataFrame(found)


def _uses(
    written: pd.DataFrame, count: int, quotes: list[str], civil: list[str], rng: Random, seed: str
) -> Iterator[dict[str, Any]]:
    """Yields `count` rows made from the texts of one kind, which are repeated if they are fewer."""
    for start in range(0, count, len(written)) if len(written) else ():
        part = filled(written.head(count - start), quotes, f"{seed} {start}")
        for kind, label, text in part[["source", "label", "text"]].itertuples(index=False):
            # Half of the repeats of a text are joined to a real comment, so that the model cannot
            # learn its label from its style alone.
            parts = [text, rng.choice(civil)] if start and civil and rng.random() < 0.5 else [text]
            *before, last = rng.sample(parts, len(parts))
            joined = " ".join([*map(with_full_stop, before), last])
            yield {"text": joined, "source": kind, **TARGETS[label]}


def relabelled_rows(pool: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Returns the texts of `pool` that the named files label. A later file's label wins."""
    labels: dict[str, str] = {}
    for name in names:
        table = _read(FOLDER / "labels" / f"{name}.csv", ["hash", "label"])
        labels |= dict(zip(table["hash"], table["label"], strict=True))
    found = {text: labels.get(text_hash(text)) for text in pool["text"]}
    rows = [{"text": text, **TARGETS[label]} for text, label in found.items() if label]
    table = pd.DataFrame(rows) if rows else pool[["text"]].head(0)
    return table.assign(source="relabelled", is_civil=False, is_friendly=False)
