"""Reads the model-written texts and model-made labels in configs/rebuild/written/.

`KIND.csv` has the columns `pair,label,text`. Rows with the same `pair` are twins: minimal pairs
whose wording is alike but whose meaning differs. `test/KIND.csv` is only for testing.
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
from hatekeras.rebuild.readings import NO, YES

FOLDER = CONFIGS / "rebuild" / "written"
QUOTE = "{quote}"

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
_VALIDATION_ONE_IN = 8
_QUOTED_WORDS, _COMPANION_WORDS = 16, 14


def text_hash(text: str) -> str:
    return digest(text)[:16]


def read_written(split: str) -> pd.DataFrame:
    """Returns a split's `source` (the kind), `pair`, `label` and `text`. Twins share a split."""
    columns = ["pair", "label", "text"]
    rows = []
    for path in sorted((FOLDER / "test" if split == "test" else FOLDER).glob("*.csv")):
        for pair, label, text in _read(path, columns).itertuples(index=False):
            is_validation = int(digest(f"{path.stem} {pair or text}"), 16) % _VALIDATION_ONE_IN == 0
            if split == "test" or is_validation == (split == "validation"):
                rows.append((path.stem, pair and f"{path.stem} {pair}", label, text))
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


def quotable(rows: pd.DataFrame, is_hateful: pd.Series) -> list[str]:
    """Returns the hateful texts that can fill a `{quote}`: short, with no quotes or line breaks."""
    text = rows["text"]
    fits = text.str.split().str.len().between(4, _QUOTED_WORDS) & ~text.str.contains('["“\n]')
    return text[is_hateful & fits].tolist()


def filled(written: pd.DataFrame, quotes: Sequence[str], seed: str) -> pd.DataFrame:
    """Replaces each `{quote}` in the texts with one of `quotes`. Twins get the same one."""
    texts = [
        text.replace(QUOTE, Random(f"{seed} {pair or text}").choice(quotes))
        if QUOTE in text
        else text
        for pair, text in zip(written["pair"], written["text"], strict=True)
    ]
    return written.assign(text=pd.Series(texts, written.index, dtype=str))


def written_rows(
    counts: Mapping[str, int],
    rows: pd.DataFrame,
    without_copies: Callable[[pd.DataFrame], pd.DataFrame],
    seed: str,
) -> pd.DataFrame:
    """Returns `counts` training texts of each kind, with their targets.

    Args:
        rows: The datasets' labelled rows. They supply hate to quote, and civil comments to add.
        without_copies: Drops the texts that are near copies of held-out ones.
    """
    if not counts:
        return pd.DataFrame()
    written, rng = without_copies(read_written("train")), Random(seed)
    if lacking := sorted(set(counts) - set(written["source"])):
        raise HatekerasError(f"{FOLDER} has no training texts of the kinds {quoted(lacking)}.")
    quotes = quotable(rows, (rows["hate"] == 1) & (rows["source"] == "dynahate"))
    is_short = rows["text"].str.split().str.len() <= _COMPANION_WORDS
    civil = rows["text"][rows["is_civil"].astype(bool) & (rows["hate"] == 0) & is_short].tolist()

    def uses(own: pd.DataFrame, count: int) -> Iterator[dict[str, Any]]:
        for start in range(0, count, len(own)):
            part = filled(own.head(count - start), quotes, f"{seed} {start}")
            for kind, label, text in part[["source", "label", "text"]].itertuples(index=False):
                # Half of the repeats of a text are joined to a real comment, so that the model
                # cannot learn its label from its style alone.
                parts = [text, rng.choice(civil)] if start and rng.random() < 0.5 else [text]
                *before, last = rng.sample(parts, len(parts))
                joined = " ".join([*map(with_full_stop, before), last])
                yield {"text": joined, "source": kind, **TARGETS[label]}

    kinds = ((written[written["source"] == kind], count) for kind, count in counts.items())
    return pd.DataFrame(row for own, count in kinds for row in uses(own, count))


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
