"""Reads published datasets in languages other than English.

Each reader is named after its dataset and registered in `layouts.LAYOUTS`.
"""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hatekeras.data.comment_layouts import Rows
from hatekeras.data.duplicates import digest, duplicate_key

if TYPE_CHECKING:
    import pandas as pd

# The Korean dataset K-MHaS stores each label as its index in this tuple.
_KMHAS_LABELS = (
    "origin", "appearance", "politics", "profanity", "age", "gender", "race", "religion",
    "none",
)  # fmt: skip
# The MLMA dataset masks a link as "@url", but Röttger et al.'s samples of it use "http".
_MLMA_LINK = re.compile(r"@url|http\S*")


def _table(path: Path, separator: str = ",") -> "pd.DataFrame":
    import pandas as pd

    # Only "\n" ends a row, because the Uli dataset has carriage returns inside unquoted tweets.
    return pd.read_csv(path, sep=separator, lineterminator="\n", dtype=str, keep_default_na=False)


def _mark(is_true: bool) -> str:
    return str(int(is_true))


def offenseval(paths: Sequence[Path]) -> Rows:
    """Reads an id, a tweet and, in the training file, a label. There is no header or quoting."""
    for line in paths[0].read_text("utf-8").removesuffix("\n").split("\n"):
        yield dict(zip(("id", "text", "label"), line.split("\t"), strict=False))


def cold(paths: Sequence[Path]) -> Rows:
    """Reads the Chinese COLD dataset, and restores its escaped line breaks.

    Only the test file has the fine-grained label, which says whom a text attacks.
    """
    for row in _table(paths[0]).to_dict("records"):
        cells = {"text": re.sub(r"(?:\\[rn])+", "\n", row["TEXT"]).strip(), "label": row["label"]}
        if kind := row.get("fine-grained-label"):
            cells |= {"person": _mark(kind == "1"), "group": _mark(kind == "2")}
            cells |= {"counter_speech": _mark(kind == "3")}
        yield cells


def kmhas(paths: Sequence[Path]) -> Rows:
    """Gives each label a column, and adds `any` for a comment with any label but `none`."""
    for text, numbers in _table(paths[0], "\t").itertuples(index=False):
        names = {_KMHAS_LABELS[int(number)] for number in numbers.split(",")}
        marks = {name: _mark(name in names) for name in _KMHAS_LABELS}
        yield {"text": text, "any": _mark(names != {"none"}), **marks}


def uli(paths: Sequence[Path]) -> Rows:
    """Joins Uli's two files, one for each question, by text, since their row orders differ."""
    gendered, explicit = map(_table, paths)
    explicit_shares = _rater_shares(explicit).groupby(explicit["text"]).mean()
    for text, share in zip(gendered["text"], _rater_shares(gendered), strict=True):
        yield {
            "text": re.sub(r"(?:\s*<handle replaced>)+\s*", " @user ", text).strip(),
            "gendered": str(share),
            "explicit": str(explicit_shares.get(text, "")),
        }


def _rater_shares(table: "pd.DataFrame") -> "pd.Series":
    """Returns the mean of each tweet's ratings in the Uli dataset.

    The mean ignores raters who did not see the tweet (an empty cell) or who skipped it (`NL`).
    """
    import pandas as pd

    return table.filter(like="hi_a").apply(pd.to_numeric, errors="coerce").mean(axis=1)


def mlma(paths: Sequence[Path], language: str) -> Rows:
    """Reads MLMA, holding out Röttger et al.'s test and dev samples and their duplicates."""
    import pandas as pd

    test, dev, archive = paths
    splits = {
        duplicate_key(_MLMA_LINK.sub("", text)): split
        for split, path in (("validation", dev), ("test", test))
        for text in pd.read_csv(path)["text"]
    }
    with zipfile.ZipFile(archive) as files:
        table = pd.read_csv(files.open(f"hate_speech_mlma/{language}_dataset.csv"), dtype=str)
    for name, tweet, sentiment in table[["HITId", "tweet", "sentiment"]].itertuples(index=False):
        kinds = sentiment.split("_")
        is_disputed = "normal" in kinds and len(kinds) > 1
        yield {
            "id": name,
            "text": tweet.replace("@url", "").strip(),
            "hateful": _mark("hateful" in kinds),
            "hostile": "" if is_disputed else _mark("normal" not in kinds),
            "split": splits.get(duplicate_key(_MLMA_LINK.sub("", tweet)), "train"),
        }


def arabic_comments(paths: Sequence[Path]) -> Rows:
    """Reads the workbook of Arabic comments.

    One column marks a comment as either vulgar or hateful. A hateful comment may be vulgar too, so
    its `vulgar` label is left empty.
    """
    import pandas as pd

    table = pd.read_excel(paths[0], engine="calamine", dtype=str, keep_default_na=False)
    columns = ["Id", "Comment", "Majority_Label", "Vulgar:V/HateSpeech:HS/None:-"]
    for name, text, label, kind in table[columns].itertuples(index=False):
        # Some comments still have the quoting of a CSV file that they were copied from.
        if text.startswith('"') and text.endswith('"'):
            text = text[1:-1].replace('""', '"')
        yield {
            "id": name,
            "text": text.replace("@User.IDX", "@user").replace("<url>", "").strip(),
            "offensive": _mark(label == "Offensive"),
            "hateful": _mark(kind == "HS"),
            "vulgar": "" if kind == "HS" else _mark(kind == "V"),
        }


def jigsaw_multilingual(paths: Sequence[Path]) -> Rows:
    """Splits the comments evenly into validation and test, and prefixes ids with the language."""
    for name, text, language, toxic in _table(paths[0]).itertuples(index=False):
        is_test = int(digest(duplicate_key(text)), 16) % 2
        yield {
            "id": f"{language}-{name}",
            "text": text.strip(),
            "toxic": toxic,
            "split": "test" if is_test else "validation",
        }
