"""Turns each public dataset into a pool: a table of training texts with their known labels.

The columns are `text`, `source`, `hate`, the attributes, `is_civil` and `is_friendly`. An unknown
label is NaN. A stage takes a pool's first rows, so the most useful ones tend to come first.
"""

import re
from collections.abc import Iterator
from random import Random

import numpy as np
import pandas as pd

from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.rebuild.cues import VIOLENCE, contains, names_group
from hatekeras.rebuild.foreign_readings import FOREIGN_READINGS
from hatekeras.rebuild.readings import READINGS, WINDOW_WORDS
from hatekeras.rebuild.schema import read_phrases
from hatekeras.tasks import KNOWN_ATTRIBUTES

POOLS = READINGS | FOREIGN_READINGS


def pool_of(rows: Corpus, name: str, seed: int = 0) -> pd.DataFrame:
    """Returns the pool `name` of a dataset's rows, shuffled with `interest` as each row's weight.

    The order depends only on the rows and on `seed`.
    """
    known = POOLS[name](rows)._asdict()
    texts, attributes = known.pop("texts") or rows.texts, known.pop("attributes") or {}
    columns = dict.fromkeys(KNOWN_ATTRIBUTES, np.nan) | attributes | known
    pool = pd.DataFrame({"text": list(map(unmasked, texts)), "source": name, **columns})
    pool = pool[pool["interest"] > 0].copy()
    pool["hate"] = pool["hate"].astype(float)
    # Only civil comments are cut into excerpts, since every part of one is civil too. A rude
    # comment may be rude in one part only, so its label could be wrong for an excerpt.
    pool["text"] = [
        list(excerpts(text)) if is_civil else [text]
        for text, is_civil in zip(pool["text"], pool["is_civil"], strict=True)
    ]
    pool = pool.explode("text").dropna(subset="text").drop_duplicates("text")
    is_long = pool["text"].str.split().str.len() > WINDOW_WORDS
    pool = pool[pool["hate"].notna() | ~is_long].reset_index(drop=True)
    # Civil talk of groups or of violence causes false alarms, so such rows are sampled more often.
    is_tricky = names_group(pool["text"]) | contains(pool["text"], VIOLENCE)
    interest = pool.pop("interest") * np.where(is_tricky & pool["is_civil"], 6, 1)
    chance = (key_hashes(pool["text"] + (f" {seed}" if seed else "")) + 1.0) / 2**64
    return pool.iloc[np.argsort(-np.log(chance) / interest.to_numpy(), kind="stable")]


def excerpts(text: str) -> Iterator[str]:
    """Cuts a text into excerpts of one window. Like the model's windows, they ignore sentences."""
    words = re.findall(r"\S+\s*", text)
    for start in range(0, len(words), WINDOW_WORDS):
        start = max(min(start, len(words) - WINDOW_WORDS), 0)
        yield "".join(words[start : start + WINDOW_WORDS]).strip()


def unmasked(text: str) -> str:
    """Fills in placeholders such as `[NAME]`, by which a model could recognise the dataset."""
    if "[" not in text:
        return text
    rng = Random(text)
    text = re.sub(r"\[NAME\]", lambda _: rng.choice(read_phrases().names), text)
    text = text.replace("[RELIGION]", rng.choice(["Christian", "Hindu", "Jewish", "Muslim"]))
    return text.replace("[USER]", "@user").replace("[URL]", "https://example.org")
