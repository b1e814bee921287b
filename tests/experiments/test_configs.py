"""The experiments' files, at the scales that no test can train."""

import pytest
from support.commands import parse

from hatekeras.api.locating import open_run
from hatekeras.data.entries import read_entry
from hatekeras.experiments.plan import plan_experiment
from hatekeras.experiments.schema import SELECTED, load_experiment
from hatekeras.experiments.steps import PartStep
from hatekeras.layers import ConstraintAdapter
from hatekeras.recipes.loading import load_recipe, parse_overrides
from hatekeras.training.adapting import adapted_recipe

PAPERS = pytest.mark.parametrize("paper", ["zhou", "mnassri", "mitre"])


@PAPERS
@pytest.mark.parametrize("scale", ["paper", "cpu", "smoke"])
def test_every_name_is_known(paper, scale):
    experiment = load_experiment(paper, scale)
    for name, dataset in experiment.datasets.items():
        read_entry(name)
        shown = {key for table in experiment.tables for key in table.rows.get(name, ())}
        assert shown - {SELECTED} - set(dataset.ensembles) <= set(experiment.models)
        assert set(dataset.ensembles) <= shown
        members = {key for each in dataset.ensembles.values() for key in each.members}
        assert {*members, *(dataset.only or ())} <= set(experiment.models_of(name))


@PAPERS
@pytest.mark.parametrize("scale", ["paper", "cpu"])
def test_every_command_parses_and_follows_the_parts_that_it_needs(
    paper, scale, public_data, tmp_path
):
    made = set()
    for step in plan_experiment(load_experiment(paper, scale), tmp_path, 1).pending():
        flags = parse(step.arguments)
        if isinstance(step, PartStep):
            assert {word for word in step.arguments if word.startswith("pretrained/")} <= made
            made.add(f"pretrained/{step.folder.name}")
            continue
        settings = parse_overrides(flags["settings"])
        if flags.get("start_from"):
            recipe = adapted_recipe(open_run(flags["start_from"]), None, settings)
        else:
            recipe = load_recipe(flags["model"], settings, paper=flags["paper"])
        assert recipe == step.recipe
        sources = filter(None, [recipe.encoder.source, recipe.features.names])
        assert {source for source in sources if source.startswith("pretrained/")} <= made


def test_a_part_that_needs_a_private_corpus_is_used_once_it_is_there(public_data, tmp_path):
    experiment = load_experiment("mitre", "paper")
    reason = plan_experiment(experiment, tmp_path, 1).left_out["hateval-es"]["names"]
    folder = reason.split()[-1].rstrip(".")
    (tmp_path / folder).mkdir(parents=True)
    (step,) = plan_experiment(experiment, tmp_path, 1).steps["hateval-es"]["names"]
    assert step.recipe.encoder.source == folder


def test_the_dense_stack_is_as_large_as_the_adapter():
    (hidden,) = load_experiment("mitre", "cpu").models["mlm_dense"].set["head.dense_units"]
    adapter = ConstraintAdapter()
    adapter.build((None, 384))
    assert 385 * hidden + 5 * (hidden + 1) == pytest.approx(adapter.count_params(), rel=0.02)


def test_one_row_needs_its_own_members_alone(public_data, tmp_path):
    plan = plan_experiment(load_experiment("mnassri", "cpu"), tmp_path, 1)
    names = [step.folder.name for step in plan.pending(["dho"], ["soft1", "roberta"])]
    assert names == [f"mnassri-cpu-{key}-dho" for key in ("mlp", "cnn", "roberta")]
    assert plan.experiment.members_of("dho", "stack") == ("bert", "mlp", "cnn", "lstm", "ngrams")
