import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from support.commands import refusal
from support.tables import posts, write_csv

import hatekeras
from hatekeras.data.catalog import load_dataset


def test_json_is_what_the_run_stored(cli, trained):
    stored = json.loads((trained.run / "metrics.json").read_text())
    command = ("evaluate", trained.export.parent, "--data", "sample", "--json")
    assert json.loads(cli(*command).stdout) == stored["test"]
    assert json.loads(cli(*command, "--split", "validation").stdout) == stored["validation"]


def test_the_report_has_every_part(cli, trained):
    stored = json.loads((trained.run / "metrics.json").read_text())["test"]
    printed = cli("evaluate", trained.run, "--data", "sample").stdout
    lines = [line.split() for line in printed.splitlines()]
    low, high = (f"{end:.4f}" for end in stored["intervals"]["macro_f1"])
    hateful = [
        f"{stored['per_class']['hateful'][name]:.4f}" for name in ("precision", "recall", "f1")
    ]
    assert ["macro-F1", f"{stored['macro_f1']:.4f}", low, "to", high, "0.1818"] in lines
    assert ["hateful", *hateful, "18"] in lines
    assert ["neither", *map(str, stored["confusion_matrix"][2])] in lines
    assert "Note: This is a demonstration" in printed


def test_scores_on_training_rows_come_with_a_warning(cli, trained):
    finished = cli("evaluate", trained.run, "--data", "sample", "--split", "train")
    assert "will look better here" in finished.stderr


def test_a_misspelt_split_gets_the_nearest(cli, trained):
    finished = cli("evaluate", trained.run, "--data", "sample", "--split", "valid")
    assert "Did you mean 'validation'" in refusal(finished)


@pytest.fixture
def relabelled(cli, trained, tmp_path):
    """Returns a function that evaluates on the sample's test rows, saved under other labels."""
    test = load_dataset("sample").split("test")

    def evaluate(names, *flags):
        rows = zip(test.texts, (names[label] for label in test.labels), strict=True)
        path = write_csv(tmp_path / "mine.csv", rows, ("Comment", "Class"))
        return cli("evaluate", trained.export, "--data", path, "--json", *flags)

    return evaluate


@pytest.mark.parametrize(
    ("names", "flags"),
    [
        (("HATEFUL", "Offensive ", "neither"), ()),
        (("hate speech", "abusive", "normal"), ()),
        ((2, 1.0, 0), ("--map", "2=hateful", "--map", "1=offensive", "--map", "0=neither")),
    ],
)
def test_a_files_labels_are_mapped_onto_the_models(relabelled, trained, names, flags):
    stored = json.loads((trained.run / "metrics.json").read_text())["test"]
    measured = json.loads(relabelled(names, *flags).stdout)
    assert (measured["split"], measured["confusion_matrix"]) == ("all", stored["confusion_matrix"])


@pytest.mark.parametrize(
    ("names", "flags"), [(("hate", "ok", "ok"), ()), ((1, 0, 0), ("--hateful", 1))]
)
def test_two_labels_are_measured_against_the_models_label(relabelled, classifier, names, flags):
    test = load_dataset("sample").split("test")
    flagged = [result.label == "hateful" for result in classifier.predict(test.texts)]
    measured = json.loads(relabelled(names, *flags).stdout)
    assert measured["confusion_matrix"] == confusion_matrix(test.labels == 0, flagged).tolist()
    assert "read as hateful or not" in measured["caveats"][-1]


def test_labels_that_say_nothing_get_the_flags(relabelled):
    message = refusal(relabelled(("red", "amber", "green")))
    assert all(part in message for part in ("'amber'", "'neither'", "--map", "--hateful"))


def test_a_file_is_split_for_evaluate_as_it_was_for_train(cli, encoder_folder, tmp_path):
    path = write_csv(tmp_path / "my posts.csv", posts(0, 1, each=30))
    data = ("--data", path, "--hateful", 1)
    assert cli("train", "--model", "bert", "--encoder", encoder_folder, *data).returncode == 0
    stored = json.loads((tmp_path / "runs" / "bert-my_posts" / "metrics.json").read_text())
    command = ("evaluate", "saved_models/bert-my_posts", "--data", path, "--json")
    held_out = cli(*command, "--hateful", 1)
    assert json.loads(held_out.stdout) == stored["test"]
    assert "learnt from" not in held_out.stderr
    assert "learnt from 48 of these 60 texts" in cli(*command, "--split", "all").stderr

    longer = write_csv(tmp_path / "longer.csv", posts(0, 1, each=35))
    measured = json.loads(cli(*command[:2], "--data", longer, "--json").stdout)
    assert measured["n"] == 70 - 48
    left_out, changed = measured["caveats"]
    assert left_out == "Rows left out because the model learnt from their text: 48."
    assert "may include its validation rows" in changed


def test_datasets_whose_classes_differ_are_each_mapped(cli, trained, classifier, tmp_path):
    two, three = posts("hate", "ok", topic="two"), posts("hateful", "abusive", "normal")
    files = [write_csv(tmp_path / f"{len(rows)}.csv", rows) for rows in (two, three)]
    finished = cli("evaluate", trained.export, "--json", *(f"--data={path}" for path in files))
    texts, labels = zip(*two, *three, strict=True)
    flagged = [result.label == "hateful" for result in classifier.predict(texts)]
    expected = confusion_matrix([label.startswith("hate") for label in labels], flagged)
    assert json.loads(finished.stdout)["confusion_matrix"] == expected.tolist()


def test_a_model_with_a_threshold_is_measured_by_its_own_labels(cli, tmp_path):
    export = Path(__file__).parents[1] / "fixtures/format_1/saved_models/cnn"
    test = load_dataset("sample").split("test")
    rows = zip(test.texts, np.where(test.is_hateful, "hate", "ok"), strict=True)
    path = write_csv(tmp_path / "mine.csv", rows)
    measured = json.loads(cli("evaluate", export, "--data", path, "--json", "--split=all").stdout)
    flagged = [each.label == "hateful" for each in hatekeras.load(export).predict(test.texts)]
    assert measured["confusion_matrix"] == confusion_matrix(test.is_hateful, flagged).tolist()
    assert not any("0.5" in caveat for caveat in measured["caveats"])
