"""Writes the tables of docs/results.md from benchmarks/results/*.json.

Files of `hatekeras reproduce` that are given as arguments first replace their datasets there.
"""

import sys
from pathlib import Path
from typing import get_args

from hatekeras.experiments.results import Results
from hatekeras.experiments.schema import Paper, load_experiment
from hatekeras.experiments.tables import lay_out

_RESULTS = Path(__file__).parent / "results"
_LINE = "<!-- benchmarks/write_results.py writes the rest of this page. -->\n"
PAGE = Path(__file__).parents[1] / "docs" / "results.md"


def publish(source: Path) -> None:
    results = Results.model_validate_json(source.read_bytes())
    path = _RESULTS / f"{results.experiment}.json"
    if path.exists():
        results = results.over(Results.model_validate_json(path.read_bytes()))
    path.write_text(results.to_json(), encoding="utf-8")


def page_text() -> str:
    parts = [PAGE.read_text(encoding="utf-8").partition(_LINE)[0] + _LINE]
    for path in (_RESULTS / f"{paper}.json" for paper in get_args(Paper)):
        if path.exists():
            results = Results.model_validate_json(path.read_bytes())
            experiment = load_experiment(results.experiment, results.scale)
            parts.append(lay_out(experiment, results).markdown())
    return "\n".join(parts)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        publish(Path(argument))
    PAGE.write_text(page_text(), encoding="utf-8")
