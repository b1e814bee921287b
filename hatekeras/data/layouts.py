"""Custom readers for the published datasets that are not one plain table.

A reader takes a split's file paths and yields each row as a dict of strings. A dataset's YAML file
selects its reader by a name in `LAYOUTS`.
"""

import json
import tarfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hatekeras.data import comment_layouts, multilingual_layouts
from hatekeras.data.comment_layouts import Rows, split_of_group

_EMOTIONS = 28
# The Toxic Spans dataset truncates some names of span types, so they are matched by these prefixes.
_SPAN_TYPES = {"insult": "Insu", "profanity": "Prof", "threat": "Thre", "identity": "Iden"}


def _threads(paths: Sequence[Path]) -> Rows:
    """Reads a tar archive of Reddit threads, keeping each discussion in one split.

    Threads overlap, so their comments are deduplicated by id.
    """
    with tarfile.open(paths[0]) as archive:
        files = filter(None, map(archive.extractfile, archive))
        comments = {each["id"]: each for file in files for each in map(json.loads, file)}
    for name, comment in sorted(comments.items()):
        yield {
            "id": name,
            "text": comment["body"],
            "attack": str(int(comment["violated_rule"] == 2)),
            "split": split_of_group(comment["link_id"] or comment["name"]),
        }


def _emotions(paths: Sequence[Path]) -> Rows:
    """Reads GoEmotions' lines (text, emotion numbers, id), with a 0/1 column for each emotion."""
    import pandas as pd

    table = pd.read_csv(paths[0], sep="\t", header=None, dtype=str, keep_default_na=False)
    for text, numbers, name in table.itertuples(index=False):
        marks = {str(n): str(int(str(n) in numbers.split(","))) for n in range(_EMOTIONS)}
        yield {"id": name, "text": text, **marks}


def _offences(paths: Sequence[Path]) -> Rows:
    """Reads lines of a text, a coarse label and a fine label, tab-separated and unquoted."""
    for line in paths[0].read_text("utf-8").removesuffix("\n").split("\n"):
        yield dict(zip(("text", "coarse", "fine"), line.rsplit("\t", 2), strict=True))


def _rated_spans(paths: Sequence[Path]) -> Rows:
    """Reads Toxic Spans, giving each comment the share of raters who marked each type of span."""
    import pandas as pd

    comments, ratings, spans, trial, test = map(pd.read_csv, paths)
    ratings["toxic"] = ~ratings["not toxic"]
    for name, start in _SPAN_TYPES.items():
        marked = spans["annotation"][spans["type"].str.startswith(start, na=False)]
        ratings[name] = ratings["annotation"].isin(marked)
    shares = ratings.groupby("comment_id")[["toxic", *_SPAN_TYPES]].mean()
    splits = dict.fromkeys(trial["text"], "validation") | dict.fromkeys(test["text"], "test")
    comments["split"] = comments["comment_text"].map(splits).fillna("train")
    yield from comments.join(shares, on="comment_id").astype(str).to_dict("records")


LAYOUTS: dict[str, Callable[[Sequence[Path]], Rows]] = {
    "threads": _threads,
    "emotions": _emotions,
    "offences": _offences,
    "rated_spans": _rated_spans,
    "jigsaw": comment_layouts.jigsaw,
    "implicit_hate": comment_layouts.implicit_hate,
    "cad": comment_layouts.cad,
    "hatexplain": comment_layouts.hatexplain,
    "toxichat": comment_layouts.toxichat,
    "convabuse": comment_layouts.convabuse,
    "sbic": comment_layouts.sbic,
    "cssrs": comment_layouts.cssrs,
    "offenseval": multilingual_layouts.offenseval,
    "cold": multilingual_layouts.cold,
    "kmhas": multilingual_layouts.kmhas,
    "uli": multilingual_layouts.uli,
    "mlma_fr": partial(multilingual_layouts.mlma, language="fr"),
    "mlma_ar": partial(multilingual_layouts.mlma, language="ar"),
    "arabic_comments": multilingual_layouts.arabic_comments,
    "jigsaw_multilingual": multilingual_layouts.jigsaw_multilingual,
}
