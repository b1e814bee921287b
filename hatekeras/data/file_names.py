"""Infers a dataset's name, and the split that a file contains, from the file's name."""

import re
from pathlib import Path

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "development", "eval"], "validation"),
    **dict.fromkeys(["test", "testing", "holdout"], "test"),
    "calibration": "calibration",
}


def source_name(source: str) -> str:
    """Returns a short name for a file that is safe to use in the name of a run."""
    stem = "stdin" if source == "-" else Path(Path(source).name.removesuffix(".gz")).stem
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:40] or "data"


def split_in_name(source: str) -> str | None:
    """Returns the split in a file name such as `posts_train.csv` or `TestSet.csv`, or None."""
    found = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", Path(source).name)
    words = (re.sub("(?:data)?(?:set)?$", "", word.lower()) for word in found)
    splits = {SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES}
    return splits.pop() if len(splits) == 1 else None
