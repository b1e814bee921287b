"""Stored figures: joining those that were measured apart, and setting them beside a paper's."""

import runpy
from pathlib import Path

import pytest

from hatekeras.errors import HatekerasError
from hatekeras.experiments.results import Results
from hatekeras.experiments.schema import load_experiment
from hatekeras.experiments.tables import lay_out

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
PUBLISHED = BENCHMARKS / "results/zhou.json"
merge = runpy.run_path(str(BENCHMARKS / "write_results.py"))["merged"]


def results(names, accuracy, key="elmo", details=None, **changes):
    zhou = Results.model_validate_json(PUBLISHED.read_bytes())
    return zhou.model_copy(
        update={
            "datasets": {name: {} for name in names},
            "rows": [
                zhou.rows[0].model_copy(
                    update={
                        "dataset": name,
                        "key": key,
                        "accuracy": accuracy,
                        "held_out": {"validation": accuracy},
                        "details": details or {},
                    }
                )
                for name in names
            ],
            "not_run": {name: {} if name in names else {"elmo": "Untrained."} for name in "abc"},
        }
        | changes
    )


def test_newer_figures_replace_their_own_datasets_alone():
    merged = merge(results("ab", 0.9), results("bc", 0.5))
    assert [(r.dataset, r.accuracy) for r in merged.rows] == [("a", 0.9), ("b", 0.9), ("c", 0.5)]
    assert merged.not_run == merged.datasets == {"a": {}, "b": {}, "c": {}}


def test_a_row_keeps_the_versions_that_measured_it():
    first, second, third = (results(name, 0.5, versions={"keras": name}) for name in "abc")
    merged = merge(third, merge(second, first))
    assert merged.versions == {"keras": "c"}
    assert [row.details.get("versions") for row in merged.rows] == [
        {"keras": "a"},
        {"keras": "b"},
        None,
    ]


def test_a_new_system_joins_the_earlier_ones_and_is_chosen_if_it_is_better():
    earlier = results("ab", 0.7)
    merged = merge(results("b", 0.6, "new"), merge(results("a", 0.8, "new"), earlier))
    assert len(merged.rows) == 4
    assert [(r.dataset, r.key) for r in merged.rows if r.selected] == [("a", "new"), ("b", "elmo")]


def test_an_ensemble_that_is_not_measured_again_keeps_its_members():
    earlier = merge(results("a", 0.8, "mean", {"offered": ["elmo"]}), results("a", 0.7))
    assert merge(results("a", 0.9), earlier).of("a")["elmo"].accuracy == 0.7


@pytest.mark.parametrize("change", [{"scale": "smoke"}, {"seeds": 3}])
def test_figures_of_two_methods_are_not_mixed(change):
    with pytest.raises(HatekerasError, match="scale cpu with --seeds 1"):
        merge(results("a", 0.9, **change), results("b", 0.5))


def test_the_figure_to_beat_is_from_the_same_split():
    mitre = Results.model_validate_json(PUBLISHED.with_name("mitre.json").read_bytes())

    def to_beat():
        summary = lay_out(load_experiment("mitre", "cpu"), mitre).sections[0]
        return {row["Chosen on validation"].partition(":")[0]: row["Paper"] for row in summary.rows}

    assert (to_beat()["English A"], to_beat()["Spanish A"]) == ("0.496", "0.833")
    mitre.datasets["hateval-es"]["tested_on_dev"] = False
    assert to_beat()["Spanish A"] == "0.729"
