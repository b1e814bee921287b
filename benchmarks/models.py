"""Scores the ready models and some others on each test set, for docs/results/models.md.

Each dataset goes into results/models.json as it ends, and those that are there are skipped.
"""

import argparse
from pathlib import Path

import hatekeras
from hatekeras.evaluation.matrix import Matrix
from hatekeras.runs.ready import ready_models

RESULTS = Path(__file__).parent / "results" / "models.json"
DATASETS = (
    *("hatecheck", "dynahate", "mhs", "hatemoji", "edos", "davidson", "hateval-en", "olid"),
    *("wikitalk", "hatecheck-es", "hateval-es", "hatecheck-de", "gahd", "germeval2018"),
    *("hatecheck-pt", "fortuna-pt", "told-br", "hatecheck-fr", "ousidhoum-fr", "hatecheck-it"),
    *("sanguinetti-it", "hatecheck-ar", "ousidhoum-ar", "hatecheck-hi", "hasoc-hi"),
)
# An English model cuts other languages into far more tokens, so speed is taken on English.
TIMED = "davidson"


def main(others: list[str]) -> None:
    known = Matrix.model_validate_json(RESULTS.read_bytes()) if RESULTS.exists() else None
    for data in (TIMED, *DATASETS):
        if known and data in known.columns:
            continue
        found = hatekeras.compare([*ready_models(), *others], data)
        assert isinstance(found, Matrix)
        known = known or found
        columns = known.columns | found.columns
        known = Matrix(
            columns={name: columns[name] for name in DATASETS if name in columns},
            texts_per_second=known.texts_per_second,
            caveats=tuple(dict.fromkeys(known.caveats + found.caveats)),
        )
        RESULTS.write_text(known.model_dump_json(indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="+", metavar="MODEL")
    main(parser.parse_args().others)
