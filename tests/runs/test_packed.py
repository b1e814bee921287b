import json

import numpy as np
import pytest
from support import graded
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.runs.packed import dequantise, quantise


def test_an_outlier_costs_only_its_own_block_its_precision():
    kernel = np.random.default_rng(0).normal(0, 0.05, (67, 99)).astype(np.float32)
    kernel[0, 0], kernel[-1] = 50, 0
    stored = quantise({"kernel": kernel, "bias": kernel[1]})
    assert (stored["kernel"].dtype, stored["bias"].dtype) == (np.int8, np.float32)
    errors = np.abs(dequantise(stored)["kernel"] - kernel).ravel()
    assert errors[64:].max() < 0.001 < errors[:64].max() < 50 / 254


def test_small_updates_to_rounded_weights_survive_packing():
    rng = np.random.default_rng(0)
    start = dequantise(quantise({"kernel": rng.normal(0, 0.05, (200, 200)).astype(np.float32)}))
    update = rng.normal(0, 1e-4, (200, 200)).astype(np.float32)
    packed = dequantise(quantise({"kernel": start["kernel"] + update}, is_adapted=True))
    kept = ((packed["kernel"] - start["kernel"]) * update).sum() / (update**2).sum()
    assert kept == pytest.approx(1, abs=0.05)


@pytest.fixture
def packed(cli, workdir):
    assert cli("export", workdir / "runs/bert_cnn-sample", "--packed").returncode == 0
    return workdir / "packed/bert_cnn-sample"


def test_it_scores_as_its_run_from_disk_and_from_the_hub(packed, classifier, hub, mirror):
    texts = load_dataset("sample").split("test").texts
    mirror.add_repository("team/packed", packed)
    full, local, remote = (
        np.array([result.hate_score for result in model.predict(texts)])
        for model in (classifier, hatekeras.load(packed), hatekeras.load("hf://team/packed"))
    )
    assert 0 < np.abs(local - full).mean() < 0.005
    assert remote.tolist() == local.tolist()
    assert hatekeras.load(packed).manifest.engine == "tensorflow"


def test_it_holds_no_text_and_no_path(packed, tmp_path_factory):
    files = {path.name: path.read_bytes() for path in packed.iterdir()}
    assert set(files) == {"packed.json", "assets.json", "weights.safetensors", "README.md"}
    private = [tmp_path_factory.getbasetemp().parent, *load_dataset("sample").texts]
    content = b"".join(files.values())
    assert [each for each in private if str(each).encode() in content] == []
    macro_f1 = json.loads(files["packed.json"])["metrics"]["test"]["macro_f1"]
    assert f"{macro_f1:.4f}" in files["README.md"].decode()


def test_damage_is_named(cli, packed):
    weights = packed / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"!")
    assert "weights.safetensors" in refusal(cli("predict", packed, "hello"))


def test_it_is_not_calibrated_on_what_it_learnt_and_displaces_no_run(
    cli, graded_run, mirror, tmp_path
):
    assert cli("export", graded_run, "--packed").returncode == 0
    graded.rows()[:900].to_csv(tmp_path / "some.csv", index=False)
    command = ("calibrate", "packed/graded", "--data=some.csv", "--json")
    assert "--name" in refusal(cli(*command))
    own = cli("calibrate", graded_run, *command[2:], "--dry-run")
    assert json.loads(cli(*command, "--dry-run").stdout)["n"] == json.loads(own.stdout)["n"] < 300


def test_away_from_its_run_it_says_that_it_cannot_tell(cli, graded_run, mirror, tmp_path):
    assert cli("export", graded_run, "--packed", "--workdir=away").returncode == 0
    graded.rows()[:900].to_csv(tmp_path / "some.csv", index=False)
    finished = cli("evaluate", "away/packed/graded", "--data=some.csv")
    assert "does not record the texts that it learnt from" in finished.stderr
