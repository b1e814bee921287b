"""Small labelled files."""

import csv


def posts(*labels, each=10, topic="post"):
    """Returns `each` (text, label) rows of each label, all with different texts."""
    return [(f"{topic} number {number}", label) for number, label in enumerate([*labels] * each)]


def write_csv(path, rows, header=("text", "label")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return str(path)
