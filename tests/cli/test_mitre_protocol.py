import json

import numpy as np
import pytest
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.runs.run import Run

pytestmark = pytest.mark.usefixtures("plain_graphs")

SMALL = ["--model=bert_adapter", "--encoder=words", "--set=encoder.width=16", "--epochs=2"]
SMALL += ["--limit=1500", "--set=training.learning_rate=0.02", "--protocol=mitre"]


def test_five_classes_answer_task_a_at_the_stored_threshold(cli, public_data, tmp_path):
    assert cli("train", *SMALL, "--data=hateval-es", "--name=a").returncode == 0
    run = Run.open(tmp_path / "runs/a")
    assert run.read_weights()["adapter/residual/bias"].shape == (5,)
    rows = run.manifest.data.rows
    assert [rows[split] for split in ("validation", "calibration", "test")] == [450, 450, 500]
    assert run.read_metrics()["validation"].macro_f1 > 0.6

    results = hatekeras.load(run.folder).predict(load_dataset("hateval-es").split("test").texts)
    scores, threshold = np.array([result.hate_score for result in results]), run.manifest.threshold
    assert ((scores >= threshold) != (scores >= 0.5)).any()
    assert [result.label == "hateful" for result in results] == list(scores >= threshold)
    measured = json.loads(cli("evaluate", "saved_models/a", "--data=hateval-es", "--json").stdout)
    assert measured["confusion_matrix"] == run.read_metrics()["test"].confusion_matrix

    (tmp_path / "in.tsv").write_text("id\ttext\n7\thola\n")
    submit = ("predict", "runs/a", "--input=in.tsv", "--format")
    assert cli(*submit, "hateval-a").stdout in ("7\t0\n", "7\t1\n")
    assert "does not answer task B" in refusal(cli(*submit, "hateval-b"))
    assert "column named id" in refusal(cli("predict", "runs/a", "hola", "--format=hateval-a"))

    stack = ("ensemble", "runs/a", "--rule=stack", "--tune-threshold", "--name=e", "--no-export")
    assert "calibration rows" in cli(*stack).stderr
    assert Run.open(tmp_path / "runs/e").manifest.threshold not in (None, threshold)


def test_a_submission_for_task_b(cli, public_data):
    assert cli("train", *SMALL, "--data=hateval-es-b", "--name=b").returncode == 0
    dev = ("predict", "runs/b", "--input", public_data / "hateval/dev_es.tsv", "--no-quotes")
    bits = {"not_hateful": "000", "hate_group": "100", "hate_group_aggressive": "101"}
    bits |= {"hate_person": "110", "hate_person_aggressive": "111"}
    rows = [json.loads(line) for line in cli(*dev, "--format=jsonl").stdout.split("\n")[:-1]]
    assert len({row["label"] for row in rows}) > 2
    expected = ["\t".join([row["id"], *bits[row["label"]]]) for row in rows]
    assert cli(*dev, "--format=hateval-b").stdout.splitlines() == expected


@pytest.mark.parametrize(
    ("flags", "kind"),
    [
        (["--model=bilstm_attention"], "word2vec"),
        (["--model=bilstm_names", "--encoder=words"], "names"),
        (["--model=hashtag_lstm"], "hashtags"),
        (["--model=deepmoji"], "emoji"),
        (["--model=elmo"], "elmo"),
    ],
)
def test_a_missing_part_names_its_command(cli, flags, kind):
    assert f"'hatekeras pretrain {kind} --corpus" in refusal(cli("train", "--data=sample", *flags))


def test_a_run_says_that_task_b_was_not_there(cli, public_data, monkeypatch, tmp_path):
    (tmp_path / "tweeteval").symlink_to(public_data / "tweeteval")
    monkeypatch.setenv("HATEKERAS_DATA", str(tmp_path))
    flags = ("--data=hateval-en", "--name=a", "--limit=60", "--epochs=1", "--no-export")
    assert cli("train", *SMALL, *flags).returncode == 0
    caveats = Run.open(tmp_path / "runs/a").manifest.caveats
    assert "'hateval-en-b' is not here, so only two classes are learnt." in caveats
