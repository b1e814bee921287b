"""Writes the tables of docs/results.md and docs/results/ from benchmarks/results/*.json.

Files of `hatekeras reproduce` that are given as arguments first replace their rows there.
"""

import sys
from pathlib import Path
from typing import get_args

from hatekeras.errors import HatekerasError
from hatekeras.evaluation.matrix import Matrix
from hatekeras.experiments.results import Results, with_selection
from hatekeras.experiments.schema import Paper, load_experiment
from hatekeras.experiments.tables import lay_out

_RESULTS = Path(__file__).parent / "results"
_MARK = "<!-- benchmarks/write_results.py writes the table between these lines. -->\n"
_COLUMNS = ("Chosen on validation", "Figure", "Ours", "Paper", "Ours is")
_SUMMARY = Path(__file__).parents[1] / "docs" / "results.md"
_MODELS = _SUMMARY.with_suffix("") / "models.md"


def merged(later: Results, earlier: Results) -> Results:
    """Returns the `later` results, plus the `earlier` rows that they lack.

    An earlier ensemble that stays keeps the rows of the members that it was made from.
    """
    if (later.scale, later.seeds) != (earlier.scale, earlier.seeds):
        raise HatekerasError(
            f"The earlier results are of scale {earlier.scale} with --seeds {earlier.seeds}. "
            "Run the same, or delete them."
        )
    old, new = ({(r.dataset, r.key): r for r in each.rows} for each in (earlier, later))
    for dataset, key in old.keys() - new.keys():
        for member in old[dataset, key].details.get("offered", ()):
            new.pop((dataset, member), None)
    versions = {"versions": earlier.versions} if earlier.versions != later.versions else {}
    for place, row in old.items():
        old[place] = row.model_copy(update={"details": versions | row.details})
    joined, not_run = old | new, {}
    for name, reasons in later.not_run.items():
        reasons = reasons | earlier.not_run.get(name, {})
        not_run[name] = {key: why for key, why in reasons.items() if (name, key) not in joined}
    rows = sorted(joined.values(), key=lambda row: row.dataset)
    datasets = earlier.datasets | later.datasets
    return later.model_copy(
        update={"datasets": datasets, "rows": with_selection(rows), "not_run": not_run}
    )


def publish(source: Path) -> None:
    results = Results.model_validate_json(source.read_bytes())
    path = _RESULTS / f"{results.experiment}.json"
    if path.exists():
        results = merged(results, Results.model_validate_json(path.read_bytes()))
    path.write_text(results.to_json(), encoding="utf-8")


def _filled(page: Path, tables: str) -> str:
    start, _, end = page.read_text(encoding="utf-8").split(_MARK)
    return _MARK.join([start, f"\n{tables}\n\n", end])


def pages() -> dict[Path, str]:
    """Returns a page for each paper, the summary that leads to them, and the page of models."""
    written, rows = {}, []
    for paper in get_args(Paper):
        results = Results.model_validate_json((_RESULTS / f"{paper}.json").read_bytes())
        document = lay_out(load_experiment(results.experiment, results.scale), results)
        written[_SUMMARY.with_suffix("") / f"{paper}.md"] = document.markdown()
        link = f"[{document.title.split()[0]}](results/{paper}.md)"
        rows += ([link, *(row[name] for name in _COLUMNS)] for row in document.sections[0].rows)
    lines = (["Tables", *_COLUMNS], ["---"] * len(rows[0]), *rows)
    written[_SUMMARY] = _filled(_SUMMARY, "\n".join(f"| {' | '.join(line)} |" for line in lines))
    matrix = Matrix.model_validate_json((_RESULTS / "models.json").read_bytes())
    return written | {_MODELS: _filled(_MODELS, matrix.to_markdown())}


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        publish(Path(argument))
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
