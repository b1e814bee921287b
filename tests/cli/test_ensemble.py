import json
import shutil

import numpy as np
import pytest
from support.commands import refusal
from support.encoders import train_run
from support.tables import posts, write_csv

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.files.tables.table import DataOptions
from hatekeras.recipes.loading import load_recipe
from hatekeras.runs.run import Run
from hatekeras.training.planning import make_plan

pytestmark = pytest.mark.usefixtures("plain_graphs")

A, B, C = "runs/a", "runs/b", "runs/c"
TEST = load_dataset("sample").split("test")


@pytest.fixture(scope="module")
def trained_members(tmp_path_factory):
    workdir = tmp_path_factory.mktemp("members")
    binary = write_csv(workdir / "binary.csv", posts("hate", "ok"))
    small = {"encoder.width": 16, "head.filters": 16, "training.learning_rate": 0.02}
    for name, data, settings in (
        ("a", ["sample"], {"training.folds": 3}),
        (
            "b",
            ["sample"],
            {"training.folds": 2, "text.drop_punctuation": True, "text.min_words": 6},
        ),
        ("c", ["sample"], {"training.epochs": 1, "training.learning_rate": 1e-6}),
        ("binary", [binary], {}),
        ("other", [write_csv(workdir / "other.csv", posts("hate", "ok", topic="note"))], {}),
    ):
        recipe = load_recipe("cnn0", small | {"training.epochs": 4} | settings)
        train_run(make_plan(recipe, data, name, workdir, DataOptions()))
    return workdir


@pytest.fixture
def runs(trained_members, tmp_path):
    return shutil.copytree(trained_members / "runs", tmp_path / "runs")


def stored(folder, split="test"):
    return Run.open(folder).read_predictions(split)


def exported(model):
    return np.array([list(r.scores.values()) for r in hatekeras.load(model).predict(TEST.texts)])


def test_folds_give_out_of_fold_predictions_and_export_their_mean(runs):
    run, training = Run.open(runs / "b"), load_dataset("sample").split("train")
    out_of_fold = run.read_predictions("out_of_fold")
    assert out_of_fold.ids.tolist() == training.ids.tolist()
    assert {name.split("/")[0] for name in run.read_weights()} == {"fold_0", "fold_1"}
    classifier = hatekeras.load(runs / "b")
    in_sample = np.mean(
        classifier.outputs(training.texts)["probabilities"].argmax(1) == training.labels
    )
    assert 0.45 < np.mean(out_of_fold.predicted == training.labels) < in_sample - 0.1
    np.testing.assert_allclose(
        classifier.outputs(TEST.texts)["probabilities"], stored(runs / "b").probabilities, atol=1e-6
    )


def test_a_weighted_mean_is_printed_stored_and_exported(cli, runs):
    finished = cli("ensemble", A, C, "--rule", "mean", "--weights", "1,3")
    expected = (stored(runs / "a").probabilities + 3 * stored(runs / "c").probabilities) / 4
    np.testing.assert_allclose(stored(runs / "mean-sample").probabilities, expected, atol=1e-6)
    metrics = json.loads((runs / "mean-sample" / "metrics.json").read_text())
    for part in ("Kuncheva", "Zhou", "against a,", "no gain", f"{metrics['test']['macro_f1']:.4f}"):
        assert part in finished.stdout
    shutil.rmtree(runs)
    np.testing.assert_allclose(exported("saved_models/mean-sample"), expected, atol=1e-5)


@pytest.mark.parametrize(
    "flags",
    [
        ("max",),
        ("product",),
        ("vote",),
        ("stack", "--learner", "least-squares", "--features", "both"),
    ],
)
def test_each_rules_export_gives_its_stored_predictions(cli, runs, flags):
    assert cli("ensemble", A, C, "--name", "e", "--rule", *flags).returncode == 0
    np.testing.assert_allclose(exported("runs/e"), stored(runs / "e").probabilities, atol=1e-5)


@pytest.mark.parametrize(
    ("members", "split", "rows"), [((A, B), "out_of_fold", 576), ((A, C), "validation", 72)]
)
def test_a_stacker_takes_out_of_fold_rows_where_all_have_them(cli, runs, members, split, rows):
    found = json.loads(cli("ensemble", *members, "--rule", "stack", "--no-export", "--json").stdout)
    assert Run.open(runs / "stack-sample").manifest.ensemble.fit_on == split
    assert (found["influence"]["a"]["rows"], found["export"]) == (rows, None)
    assert any("a little high" in caveat for caveat in found["caveats"]) == (split == "validation")


def test_the_search_stores_the_members_that_it_keeps(cli, runs):
    # A twin changes no answer, and of equal sets the smallest is kept.
    twin = shutil.copytree(runs / "a", runs / "twin") / "run.json"
    twin.write_text(json.dumps(json.loads(twin.read_text()) | {"run_id": "twin"}))
    flags = ("--rule", "vote", "--ablate", "--no-export", "--json")
    found = json.loads(cli("ensemble", A, "runs/twin", *flags).stdout)
    assert [step["members"] for step in found["ablation"]] == [["a", "twin"], ["a"]]
    assert [m.name for m in Run.open(runs / "vote-sample").manifest.ensemble.members] == ["a"]


def test_one_member_gives_itself_and_an_ensemble_may_be_a_member(cli, runs):
    assert "no gain" in cli("ensemble", C, "--rule", "product", "--name", "e", "--no-export").stdout
    assert cli("ensemble", "runs/e", C, "--rule", "mean").returncode == 0
    np.testing.assert_allclose(
        exported("runs/mean-sample"), stored(runs / "c").probabilities, atol=1e-5
    )


def test_a_member_is_followed_when_it_is_trained_again(cli, runs):
    cli("ensemble", C, "--rule", "mean", "--no-export")
    expected = stored(runs / "c").probabilities
    (runs / "c").rename(runs / "c@1")
    (runs / "a").rename(runs / "c")
    np.testing.assert_allclose(exported("runs/mean-sample"), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (shutil.rmtree, "member 'c' of runs/mean-sample is no longer"),
        (
            lambda c: shutil.copy(c / "../a/weights.safetensors", c),
            "c/weights.safetensors is missing",
        ),
        (
            lambda c: (c / "predictions/test.csv").write_text(""),
            "c/predictions/test.csv is missing",
        ),
        (
            lambda c: (c / "run.json").write_text(
                (c / "run.json").read_text().replace('"lowercase": true', '"lowercase": false')
            ),
            "member 'c' has changed",
        ),
    ],
)
def test_a_member_that_changed_is_refused_by_name(cli, runs, change, message):
    cli("ensemble", A, C, "--rule", "mean", "--no-export")
    change(runs / "c")
    assert message in refusal(cli("export", "runs/mean-sample"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((A, "runs/binary", "--rule", "mean"), "runs/binary has the classes 'hate', 'ok'"),
        (("runs/binary", "runs/other", "--rule", "mean"), "runs/other has other rows"),
        ((A, A, "--rule", "mean"), "given twice"),
        ((A, B, "--rule", "mean", "--weights", "1"), "takes 2 numbers"),
        ((A, B, "--rule", "mean", "--weights", "nan,1"), "takes 2 numbers"),
        ((A, B, "--rule", "max", "--weights", "1,2"), "needs --rule mean"),
        ((A, B, "--rule", "max", "--fit-on", "validation"), "--fit-on needs --rule stack"),
        ((A, C, "--rule", "stack", "--fit-on", "out_of_fold"), "runs/c has no out_of_fold"),
        ((A, B, "--rule", "max", "--name", "a"), "a member's name"),
        (("runs/binary", "--rule", "stack"), "too few to cross-validate"),
    ],
)
def test_mistakes(cli, runs, arguments, message):
    assert message in refusal(cli("ensemble", *arguments))
    assert len(list(runs.iterdir())) == 5


def test_compare(cli, runs):
    found = json.loads(cli("compare", C, A, "--json").stdout)
    metrics = json.loads((runs / "c" / "metrics.json").read_text())
    assert found["models"]["c"]["test"]["macro_f1"] == metrics["test"]["macro_f1"]
    assert (found["best"], list(found["gains"])) == ("a", ["c"])
    assert found["costs"]["a"]["parameters"] == 3 * found["costs"]["c"]["parameters"]
    assert "it is worse" in cli("compare", C, A).stdout
    assert "two or more" in refusal(cli("compare", A))
