"""`train --from`, and low-rank adapters."""

import json

import numpy as np
import pytest
from support import rude, tiny_families
from support.commands import refusal, snapshot

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.runs.run import Run

pytestmark = pytest.mark.usefixtures("plain_graphs")


def test_new_labels_are_learnt_and_the_other_outputs_stay(rude_run, tmp_path):
    rows, before = rude.rows("label", first=800), snapshot(rude_run)
    # On this site it is the other word that is hateful.
    rows["label"] = rows["label"].map({"hateful": "not_hateful", "not_hateful": "hateful"})
    adapted = hatekeras.fit(start_from=rude_run, data=rows, workdir=tmp_path, epochs=8)
    assert adapted.metrics["test"].macro_f1 == 1
    old, new = (
        np.array([[*result.attributes.values()] for result in model.predict(rows.text[:8])])
        for model in (hatekeras.load(rude_run), adapted)
    )
    assert np.abs(new - old).max() < 0.05
    manifest = Run.open(adapted.path).manifest
    assert (manifest.origin, manifest.started_from) == ("adapted", "rude")
    assert snapshot(rude_run) == before


def test_it_can_learn_classes_of_its_own(rude_run, tmp_path):
    rows = rude.rows("label", "threat", first=800)
    kinds = np.where(rows.pop("threat"), "violent", "demeaning")
    rows["label"] = np.where(rows.label == "hateful", kinds, "fine")
    options = {"workdir": tmp_path, "epochs": 8, "hateful": ["violent", "demeaning"]}
    adapted = hatekeras.fit(
        start_from=rude_run, data=rows, settings={"data.new_classes": True}, **options
    )
    results = adapted.predict(rows.text[:8])
    assert [result.label for result in results] == rows.label[:8].tolist()
    assert [result.attributes["insult"] > 0.5 for result in results] == [
        "fool" in text for text in rows.text[:8]
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data=topics.csv"], "--map"),
        (["--data=hate.csv", "--encoder=minilm"], "encoder.source cannot change"),
        ([], "--from needs --data"),
    ],
)
def test_what_cannot_be_adapted_says_why(cli, rude_run, tmp_path, flags, message):
    rows = rude.rows().assign(label=["sport", "music", "news", "food"] * 100)
    rows.to_csv(tmp_path / "topics.csv", index=False)
    assert message in refusal(cli("train", "--from", rude_run, *flags))


def test_an_adapter_is_packed_without_its_base_and_goes_on_learning(cli, hub, mirror, tmp_path):
    base = tiny_families.write(tmp_path / "base", "xlm-roberta")
    mirror.add_repository("team/base", base)
    quick = ("--data=sample", "--epochs=1", "--limit=64", "--no-export")
    flags = ("--set=training.lora_rank=2", "--set=training.lora_learning_rate=0.05", *quick)
    assert cli("train", "--from=hf://team/base", "--name=first", *flags).returncode == 0
    first = Run.open(tmp_path / "runs/first")
    weights = first.read_weights()
    assert not [name for name in weights if "embedding" in name]

    assert cli("export", first.folder, "--packed").returncode == 0
    pinned = json.loads((tmp_path / "packed/first/packed.json").read_text())["base"]
    assert (pinned["source"], pinned["revision"]) == ("hf://team/base", "a" * 40)
    texts, trained = load_dataset("sample").split("test").texts, first.read_predictions("test")
    for engine, tolerance in (("tensorflow", 2e-3), ("onnx", 0.03)):
        merged = hatekeras.load("packed/first", engine).outputs(texts)["probabilities"]
        np.testing.assert_allclose(merged, trained.probabilities, atol=tolerance)

    slowly = ("--set=training.lora_learning_rate=1e-6", "--set=training.learning_rate=1e-6")
    assert cli("train", "--from=packed/first", "--name=second", *slowly, *quick).returncode == 0
    for name, value in Run.open(tmp_path / "runs/second").read_weights().items():
        np.testing.assert_allclose(value, weights[name], atol=2e-3)


def test_an_adapter_refuses_a_base_that_has_changed(cli, tmp_path):
    base = tiny_families.write(tmp_path / "base")
    flags = ("--encoder", base, "--data=sample", "--epochs=1", "--limit=32", "--no-export")
    assert cli("train", "--model=roberta_adapter", "--name=it", *flags).returncode == 0
    tiny_families.write(base, labels=("a", "b", "c"))
    assert "missing or have changed" in refusal(cli("export", "runs/it"))
