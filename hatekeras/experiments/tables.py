"""Lays an experiment's results out as the paper's tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hatekeras.evaluation.diversity import q_text
from hatekeras.experiments.results import UNTRAINED, Results, Row
from hatekeras.experiments.schema import SELECTED, Dataset, Experiment, Table
from hatekeras.reports.document import Cells, Document, Grid
from hatekeras.reports.progress import format_duration

_TITLES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "macro_precision": "Macro precision",
    "hateful_f1": "F1 of hate",
}


class _Entry(NamedTuple):
    """A system's row in a table, with the paper's metrics and the dataset's other rows."""

    row: Row
    published: tuple[float | None, ...]
    dataset: Dataset
    others: dict[str, Row]
    classes: list[str]

    def paper(self, index: int) -> str:
        value = self.published[index] if index < len(self.published) else None
        return "" if value is None else _as_published(value)


def _as_published(value: float) -> str:
    decimals = 3 if round(value, 3) == value else 4
    return f"{value:.{decimals}f}"


def lay_out(experiment: Experiment, results: Results) -> Document:
    footnotes: dict[str, int] = {}

    def numbered(texts: Sequence[str]) -> str:
        numbers = {footnotes.setdefault(text, len(footnotes) + 1) for text in texts}
        return ", ".join(map(str, sorted(numbers)))

    sections = [_section(table, experiment, results, numbered) for table in experiment.tables]
    sections = [_summary(experiment, results, numbered), *sections]
    seeds = (
        "one seed"
        if results.seeds == 1
        else f"the mean and the spread (±) of {results.seeds} seeds"
    )
    method = (
        f"Scale {results.scale}, with {seeds}. Figures are on the test rows unless a column says "
        "otherwise, and brackets hold 95% intervals."
    )
    warning = "A smoke run only shows that everything runs. Its figures mean nothing."
    caveats = (caveat for dataset in results.datasets.values() for caveat in dataset["caveats"])
    notes = [warning if results.scale == "smoke" else "", method, experiment.note, *caveats]
    shown = [section for section in sections if section.rows]
    return Document(
        experiment.title, list(dict.fromkeys(filter(None, notes))), shown, list(footnotes)
    )


def _summary(
    experiment: Experiment, results: Results, numbered: Callable[[Sequence[str]], str]
) -> Grid:
    rows = []
    for row in (row for row in results.rows if row.selected):
        dataset = experiment.datasets[row.dataset]
        low, high = row.intervals[dataset.main]
        measured, to_beat = results.datasets[row.dataset], dataset.to_beat
        if dataset.to_beat_on_dev and measured["tested_on_dev"]:
            to_beat = dataset.to_beat_on_dev
        side = "above" if getattr(row, dataset.main) > to_beat else "below"
        baseline = measured["majority_baseline"][dataset.main]
        cells = {
            "Chosen on validation": f"{dataset.title}: {row.system}",
            "Figure": _TITLES[dataset.main],
            "Ours": _with_interval(row, dataset.main),
            "Paper": _as_published(to_beat),
            "Ours is": f"{side}, within chance" if low <= to_beat <= high else side,
            "One class always": f"{baseline:.3f}",
        }
        rows.append(cells | {"Notes": numbered(row.footnotes)})
    return Grid("Against the paper's best", "", rows)


def _section(
    table: Table, experiment: Experiment, results: Results, numbered: Callable[[Sequence[str]], str]
) -> Grid:
    rows = []
    for name, systems in table.rows.items():
        dataset, others = experiment.datasets[name], results.of(name)
        chosen = next((row for row in others.values() if row.selected), None)
        prefix = f"{dataset.title}: " if len(table.rows) > 1 else ""
        for key, published in systems.items():
            if row := chosen if key == SELECTED else others.get(key):
                entry = _Entry(row, published, dataset, others, results.datasets[name]["classes"])
                for title, cells in _KINDS[table.kind](entry, table):
                    footnotes = numbered(row.footnotes) if title == row.system else ""
                    rows.append({"": prefix + title} | cells | {"Notes": footnotes})
            elif others and table.kind in ("figures", "members"):
                title = f"{prefix}{experiment.system(name, key).title} (not run)"
                reason = results.not_run[name].get(key, UNTRAINED)
                rows.append({"": title, "Notes": numbered([reason])})
    return Grid(table.title, table.note, rows)


def _with_interval(row: Row, figure: str) -> str:
    spread = f" ± {row.spreads[figure]:.3f}" if row.spreads else ""
    return "{:.3f}{} ({:.3f} to {:.3f})".format(
        getattr(row, figure), spread, *row.intervals[figure]
    )


# Each kind of table has a function below, which yields `(row title, cells)` for one system.
Lines = Iterator[tuple[str, Cells]]


def _figures(entry: _Entry, table: Table) -> Lines:
    row, cells = entry.row, {"Validation": f"{entry.row.held_out['validation']:.3f}"}
    for index, figure in enumerate(table.figures):
        title = _TITLES.get(figure, "Test")
        cells[title] = _with_interval(row, entry.dataset.main if figure == "main" else figure)
        paper_title = f"{title}, paper" if len(table.figures) > 1 else table.published_as
        cells[paper_title] = entry.paper(index)
    gain = row.gain
    cells["Gain"] = (
        "{:+.3f} ({:+.3f} to {:+.3f})".format(gain.difference, *gain.interval) if gain else ""
    )
    yield row.system, cells | {"Over": entry.others[gain.over].system if gain else ""}


def _diversity(entry: _Entry, table: Table) -> Lines:
    for pair in entry.row.details["diversity"]:
        title = " and ".join(entry.others[key].system for key in pair["pair"])
        zhou, kuncheva = q_text(pair["q_predictions"]), q_text(pair["q_correctness"])
        yield title, {"Q of predictions (Zhou)": zhou, "Q of correctness (Kuncheva)": kuncheva}


def _confusion(entry: _Entry, table: Table) -> Lines:
    for name, counts in zip(entry.classes, entry.row.details["confusion_matrix"], strict=True):
        cells = {
            f"Called {n}": f"{count:,}" for n, count in zip(entry.classes, counts, strict=True)
        }
        yield f"{entry.row.system}, truly {name}", cells


def _sources(entry: _Entry, table: Table) -> Lines:
    for source, figures in entry.row.details["per_source"].items():
        cells = {_TITLES[name]: f"{figures[name]:.3f}" for name in ("accuracy", "macro_f1")}
        yield f"{entry.row.system}, on {source}", {"Rows": f"{figures['n']:,}"} | cells


def _costs(entry: _Entry, table: Table) -> Lines:
    cost = entry.row.cost
    cells = {
        "Training": format_duration(cost["training_seconds"]),
        "Fusing": f"{cost['fitting_seconds']:.2f}s" if cost["fitting_seconds"] else "",
        "Peak GB": f"{cost['peak_memory_mb'] / 1000:.1f}",
        "Parameters": f"{cost['parameters']:,.0f}",
        "Texts a second": f"{cost['texts_per_second']:,.0f}",
    }
    yield entry.row.system, cells


def _features(entry: _Entry, table: Table) -> Lines:
    for each in entry.row.details["features"]:
        cells = {
            "Weight for hate": f"{each['weight']:+.2f}",
            "Influence": f"{each['influence']:.3f}",
        }
        yield repr(each["feature"]), cells


def _members(entry: _Entry, table: Table) -> Lines:
    """Yields a row of MITRE's Table 3, which shows each member's influence on the ensemble.

    The influences are stored with the ensemble, which is the table's last row.
    """
    row, main = entry.row, entry.dataset.main
    ensemble = entry.others.get(list(table.rows[row.dataset])[-1])
    flips = without = ""
    if ensemble and (found := ensemble.details.get("influence", {}).get(row.key)):
        flips, without = f"{found['flips']} of {found['rows']}", f"{found['score_without']:.3f}"
    elif ensemble and ensemble is not row:
        flips = "the only one kept" if row.key in ensemble.details["members"] else "dropped"
    ours = {"Influence": flips, "Calibration": f"{row.held_out['calibration']:.3f}"}
    ours |= {"Without it": without, "Test": _with_interval(row, main)}
    published = (
        f"{entry.published[0]:.0f}" if entry.paper(0) else "",
        *map(entry.paper, (1, 2, 3)),
    )
    cells: Cells = {}
    for (title, cell), paper in zip(ours.items(), published, strict=True):
        cells |= {title: cell, f"{title}, paper": paper}
    yield row.system, cells


def _ablation(entry: _Entry, table: Table) -> Lines:
    earlier = entry.row.details["offered"]
    for step in entry.row.details["ablation"]:
        dropped = [entry.others[key].system for key in earlier if key not in step["members"]]
        earlier, is_kept = step["members"], step["members"] == entry.row.details["members"]
        cells = {"Members": str(len(earlier)), "Calibration": f"{step['score']:.3f}"}
        cells["Kept"] = "yes" if is_kept else ""
        yield f"less {dropped[0]}" if dropped else "all", cells


_KINDS: dict[str, Callable[[_Entry, Table], Lines]] = {
    "figures": _figures,
    "diversity": _diversity,
    "confusion": _confusion,
    "sources": _sources,
    "costs": _costs,
    "features": _features,
    "members": _members,
    "ablation": _ablation,
}
