"""Turns each public dataset into a table of training texts and what is known of them.

The columns are `text`, `source`, `hate` (NaN if it is not labelled), the attributes (likewise),
`is_civil` and `is_friendly`. The most useful rows tend to come first.
"""

import re
from collections.abc import Iterator
from random import Random

import numpy as np
import pandas as pd

from hatekeras.data.corpus import Corpus
from hatekeras.data.duplicates import key_hashes
from hatekeras.rebuild.cues import VIOLENCE, contains, names_group
from hatekeras.rebuild.readings import READINGS, WINDOW_WORDS
from hatekeras.rebuild.schema import read_phrases
from hatekeras.tasks import KNOWN_ATTRIBUTES


def pool_of(rows: Corpus, name: str, seed: int = 0) -> pd.DataFrame:
    """Returns the pool `name` of a dataset's rows, in an order that they and `seed` decide."""
    known = READINGS[name](rows)._asdict()
    texts, attributes = known.pop("texts") or rows.texts, known.pop("attributes") or {}
    columns = dict.fromkeys(KNOWN_ATTRIBUTES, np.nan) | attributes | known
    pool = pd.DataFrame({"text": list(map(unmasked, texts)), "source": name, **columns})
    pool = pool[pool["interest"] > 0].copy()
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
    is_tricky = names_group(pool["text"]) | contains(pool["text"], VIOLENCE)
    interest = pool.pop("interest") * np.where(is_tricky & pool["is_civil"], 6, 1)
    chance = (key_hashes(pool["text"] + (f" {seed}" if seed else "")) + 1.0) / 2**64
    return pool.iloc[np.argsort(-np.log(chance) / interest.to_numpy(), kind="stable")]


def excerpts(text: str) -> Iterator[str]:
    """Cuts a text into windows, which like a model's own take no notice of sentences."""
    words = re.findall(r"\S+\s*", text)
    for start in range(0, len(words), WINDOW_WORDS):
        start = max(min(start, len(words) - WINDOW_WORDS), 0)
        yield "".join(words[start : start + WINDOW_WORDS]).strip()


def unmasked(text: str) -> str:
    """Fills in what a dataset has masked, so that a mask does not give the dataset away."""
    if "[" not in text:
        return text
    rng = Random(text)
    text = re.sub(r"\[NAME\]", lambda _: rng.choice(read_phrases().names), text)
    text = text.replace("[RELIGION]", rng.choice(["Christian", "Hindu", "Jewish", "Muslim"]))
    return text.replace("[USER]", "@user").replace("[URL]", "https://example.org")
