import csv
import io
import json
import os
import sys
from types import SimpleNamespace

import pytest
import typer.core
from support.commands import refusal, run_python

from hatekeras.cli.app import main
from hatekeras.files.configs import CONFIGS
from hatekeras.runs.ready import ready_models

# Runs a command, and fails in another way if it loaded a slow library.
WITHOUT_HEAVY_IMPORTS = """
import sys
sys.modules.update(dict.fromkeys(["tensorflow", "keras", "sklearn", *sys.argv[1].split()]))
from hatekeras.cli.app import main
main(sys.argv[2:])
"""
TRAIN = ("train", "--model", "bert")


def test_models_lists_the_recipes(cli):
    names = [recipe["name"] for recipe in json.loads(cli("models", "--json").stdout)]
    assert names == sorted(path.stem for path in (CONFIGS / "models").glob("*.yaml"))
    assert "bert_cnn" in names
    ready, recipes = (table.splitlines()[1:] for table in cli("models").stdout.split("\n\n"))
    assert [line.split()[0] for line in recipes] == names
    assert [line.split()[0] for line in ready] == list(ready_models())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "--model", "bert_cn"), "Did you mean 'bert_cnn'?"),
        ((*TRAIN, "--set", "training.epoch=1"), "Did you mean 'training.epochs'?"),
        (("train", "--model", "mine.yaml"), "There is no recipe file mine.yaml"),
        ((*TRAIN, "--epochs", "0"), "greater than 0"),
    ],
)
def test_a_mistake_in_a_recipe_needs_no_slow_library(tmp_path, arguments, message):
    slow = "numpy pandas huggingface_hub"
    finished = run_python("-c", WITHOUT_HEAVY_IMPORTS, slow, *arguments, cwd=tmp_path)
    assert message in refusal(finished)
    assert (finished.stdout, len(finished.stderr.splitlines())) == ("", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*TRAIN, "--data", "davidsen"), "Did you mean 'davidson'?"),
        ((*TRAIN, "--data", "sample", "--data", "sample"), "given twice"),
        ((*TRAIN, "--name", "../elsewhere"), "cannot name a run"),
        (("predict", "runs/bert_cnn-sampel", "hi"), "Did you mean 'runs/bert_cnn-sample'?"),
        (("predict", "runs", "hi"), "runs is not a model. It holds these: runs/bert_cnn-sample"),
        (("predict", "bert_cnn-sample", "hi"), "Did you mean 'runs/bert_cnn-sample'?"),
        (("predict", "{encoder}", "hi"), "Run 'hatekeras import"),
        (("predict", "{run}/assets", "hi"), "is not a model. Give a ready model"),
        (("predict", "a text where the model belongs " * 20), "Check the path"),
        (("predict", "{run}"), "Give either texts"),
        (("predict", "{run}", "--input", "absent.txt"), "No such file"),
        (
            ("predict", "{run}", "hi", "--output", "absent/out.csv"),
            "Cannot write to absent/out.csv",
        ),
        (("evaluate", "nothing", "--data", "sample"), "There is no folder nothing"),
        (("export", "saved_models"), "saved_models is not a model"),
    ],
)
def test_other_mistakes_need_no_tensorflow(trained, encoder_folder, arguments, message):
    arguments = [part.format(run=trained.run, encoder=encoder_folder) for part in arguments]
    finished = run_python("-c", WITHOUT_HEAVY_IMPORTS, "", *arguments, cwd=trained.workdir)
    assert message in refusal(finished)
    assert finished.stdout == ""


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--encoder", "miniln"], "Did you mean 'minilm'?"),
        (["--encoder", "google/bert"], "Did you mean 'hf://google/bert'?"),
        (["--set", "text.max_length=999"], "at most 128 tokens"),
        (["--workdir", __file__], "Cannot write to"),
    ],
)
def test_a_mistake_about_the_encoder_comes_before_training(cli, encoder_folder, flags, message):
    finished = cli(*TRAIN, "--data", "sample", "--encoder", encoder_folder, *flags)
    assert message in refusal(finished)
    assert "Epoch" not in finished.stderr


@pytest.mark.parametrize("group", [[], ["data"], ["pretrain"]], ids=str)
def test_each_commands_line_is_whole_at_80_columns(cli, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli(*group, "--help").stdout.partition("Commands:\n")[2].splitlines()
    assert len(lines) >= 3
    assert [line for line in lines if line.endswith("...") or line.startswith("   ")] == []


@pytest.fixture
def predict_on_windows(monkeypatch, tmp_path, trained):
    """Returns what `predict` writes where Typer and standard output act as on Windows."""

    def predict(*arguments):
        written = io.BytesIO()
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path)
            patch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
            patch.setattr(sys, "stdout", io.TextIOWrapper(written, newline="\r\n"))
            patch.setattr(sys, "argv", ["hatekeras", "predict", str(trained.export), *arguments])
            with pytest.raises(SystemExit, match="0"):
                main()
            return written.getvalue().decode()

    return predict


def test_windows_expands_nothing_in_a_text(predict_on_windows, tmp_path):
    (tmp_path / "folk").touch()
    texts = ["f**k", "go $PATH", "~"]
    rows = map(json.loads, predict_on_windows(*texts, "--format=jsonl").splitlines())
    assert [row["text"] for row in rows] == texts


def test_windows_doubles_no_line_end_in_csv(predict_on_windows):
    written = predict_on_windows("one\ntwo", "three", "--format=csv")
    rows = csv.reader(io.StringIO(written, newline=""))
    assert [row[:1] for row in rows] == [["text"], ["one\ntwo"], ["three"]]
