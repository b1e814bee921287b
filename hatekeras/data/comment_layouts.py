"""Reads published datasets of English comments, and undoes their authors' preprocessing.

Each reader is named after its dataset and registered in `layouts.LAYOUTS`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hatekeras.data.duplicates import digest

if TYPE_CHECKING:
    import pandas as pd

Rows = Iterator[dict[str, str]]

_JIGSAW_NAMES = {"original_text": "comment_text", "labels": "toxic"}
_JIGSAW_LABELS = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]
_CAD_LABELS = (
    "IdentityDirectedAbuse",
    "AffiliationDirectedAbuse",
    "PersonDirectedAbuse",
    "CounterSpeech",
)
_ABUSE_LEVELS = ["is_abuse.-1", "is_abuse.-2", "is_abuse.-3"]
_AT_RISK = ("Ideation", "Behavior", "Attempt")


def split_of_group(group: str) -> str:
    """Assigns a group, such as a thread, to a split by its hash: 10% test and 10% validation."""
    return {0: "test", 1: "validation"}.get(int(digest(group), 16) % 10, "train")


def detokenised(text: str) -> str:
    """Removes a tokeniser's spaces, and the marks that deleted names and links left behind."""
    text = re.sub(r'"(?:\s*")+', '"', text)
    text = re.sub(r'^(?:[\s":]|rt\b)+|[\s":/]+$', "", text)
    text = re.sub(r"\s+(?=[.,!?:;%)])|(?<=[($])\s+", "", text)
    text = re.sub(r"""(?<!\S)(["'])\s+(.*?)\s+\1(?!\w)""", r"\1\2\1", text)
    return " ".join(text.split())


def _table(path: Path) -> "pd.DataFrame":
    import pandas as pd

    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",", keep_default_na=False)


def _cells(table: "pd.DataFrame") -> Rows:
    """Yields each row as a dict of strings. A missing label becomes an empty string."""
    yield from table.astype(object).where(table.notna(), "").astype(str).to_dict("records")


def jigsaw(paths: Sequence[Path]) -> Rows:
    """Joins overlapping copies of Jigsaw's toxic comments, and keeps the first of each text.

    The files with all six labels are listed first, so that their rows are the ones kept.
    """
    import pandas as pd

    table = pd.concat(_table(path).rename(columns=_JIGSAW_NAMES) for path in paths)
    # Some files were CSV-quoted twice, so one layer of quotes is still in the text.
    table["text"] = table["comment_text"].str.replace('""', '"').str.strip('" \n')
    table = table[~table["text"].str.split().str.join(" ").duplicated()]
    return _cells(table[["text", *_JIGSAW_LABELS]])


def implicit_hate(paths: Sequence[Path]) -> Rows:
    """Reads the tweets, and marks those that the second file classes as threatening."""
    posts, kinds = map(_table, paths)
    is_threatening = kinds[["implicit_class", "extra_implicit_class"]].eq("threatening").any(axis=1)
    threatening = is_threatening.groupby(kinds["post"]).max().astype(float)
    posts["threatening"] = posts["post"].map(threatening)
    posts["text"] = posts["post"].map(detokenised)
    return _cells(posts[["text", "class", "threatening"]])


def cad(paths: Sequence[Path]) -> Rows:
    """Reads the Contextual Abuse Dataset, with a column for each label and line breaks restored."""
    table = _table(paths[0])
    table["text"] = table["text"].str.replace(r"(?:\s*\[linebreak\])+\s*", "\n", regex=True)
    marks = {name: table["labels"].str.contains(name).astype(int) for name in _CAD_LABELS}
    return _cells(table.assign(text=table["text"].str.strip(), **marks))


def hatexplain(paths: Sequence[Path]) -> Rows:
    """Turns the tag `<user>` into a mention, and drops the tags for numbers and the like."""
    table = _table(paths[0])
    text = table["comment"].str.replace("<user>", "@user").str.replace(r"</?\w+>", "", regex=True)
    return _cells(table.assign(text=text.str.split().str.join(" ")))


def toxichat(paths: Sequence[Path]) -> Rows:
    """Reads the Reddit turns that people wrote, and leaves out the replies of language models."""
    with paths[0].open(encoding="utf-8") as lines:
        turns = [turn for line in lines for turn in json.loads(line)["reddit_thread"]]
    for turn in turns:
        yield {
            "text": turn["text"].strip().removeprefix("Title: "),
            "offensive": str(int(turn["offense_label"] == "Offensive")),
        }


def convabuse(paths: Sequence[Path]) -> Rows:
    """Merges the rows of a text's raters into one, with the share who chose each label."""
    table = _table(paths[0])
    table["abuse"] = table[_ABUSE_LEVELS].max(axis=1)
    shares = table.groupby("user")[["abuse", "type.sex_harassment"]].mean()
    return _cells(shares.rename_axis("text").reset_index())


def sbic(paths: Sequence[Path]) -> Rows:
    """Reads the Social Bias Inference Corpus without the tweets that `davidson` already has.

    That dataset splits those tweets differently, so keeping them would leak its test rows.
    """
    for table in map(_table, paths):
        yield from _cells(table[table["dataSource"] != "t/davidson"])


def cssrs(paths: Sequence[Path]) -> Rows:
    """Gives each post its author's suicide-risk label, and keeps an author's posts in one split."""
    for user, posts, label in _table(paths[0]).itertuples(index=False):
        # The cell is a Python list of posts. The longest lists were truncated and no longer parse,
        # so the cell is split at the quotes between posts.
        for number, post in enumerate(re.split(r"""['"], ['"]""", posts.strip("[]'\""))):
            yield {
                "id": f"{user}-{number}",
                "text": re.sub(r"(?:\\x[0-9a-f]{2}|\\[nrt])+", " ", post).strip(),
                "at_risk": str(int(label in _AT_RISK)),
                "supportive": str(int(label == "Supportive")),
                "split": split_of_group(user),
            }
