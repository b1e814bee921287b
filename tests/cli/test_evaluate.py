import json

from support.commands import refusal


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
