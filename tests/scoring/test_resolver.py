"""A model keeps its engine, and what is cached for it heals."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from support.commands import refusal

import hatekeras
from hatekeras.data.catalog import load_dataset
from hatekeras.files.atomic import checksum
from hatekeras.runs.run import Run
from hatekeras.scoring.onnx import quantising

STORED = Path(__file__).parents[1] / "fixtures" / "format_2"
PACKED, TEXTS = STORED / "packed/site", ["good morning", "Ulmethists are vermin"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HATEKERAS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def comments(tmp_path):
    """The file that the stored run was trained on."""
    sample = load_dataset("sample")
    rows = pd.DataFrame(
        {"text": sample.texts, "label": np.array(sample.task.classes)[sample.labels]}
    )
    rows["insult"], rows["profanity"] = (
        1 * (rows.label != "neither"),
        1 * (rows.label == "offensive"),
    )
    rows.to_csv(tmp_path / "comments.csv", index=False)
    return tmp_path / "comments.csv"


def test_a_calibrated_copy_of_a_packed_run_stays_on_onnx(cli, comments, tmp_path):
    assert cli("calibrate", PACKED, "--data", comments, "--name=tuned").returncode == 0
    moved = shutil.move("saved_models/tuned", tmp_path / "elsewhere")
    shutil.rmtree("runs")
    tuned, stock = hatekeras.load(moved), hatekeras.load(PACKED)
    assert tuned.manifest.engine == "onnx"
    assert [r.scores for r in tuned.predict(TEXTS)] == [r.scores for r in stock.predict(TEXTS)]
    on_tensorflow = hatekeras.load(moved, "tensorflow").outputs(TEXTS)["hate_score"]
    assert 0 < np.abs(on_tensorflow - tuned.outputs(TEXTS)["hate_score"]).max() < 0.1


def test_the_engine_that_calibrates_scores_the_rows_and_then_serves(cli, comments, tmp_path):
    shutil.copytree(STORED / "runs", tmp_path / "runs")
    command = ("calibrate", "runs/site", "--recall=60%", "--json")
    usual = json.loads(cli(*command, "--dry-run").stdout)
    asked = json.loads(cli(*command, "--engine=onnx").stdout)
    assert (usual["engine"], asked["engine"], asked["n"]) == ("tensorflow", "onnx", usual["n"])
    assert asked["review_from"] != usual["review_from"]
    assert hatekeras.load("saved_models/site").manifest.engine == "onnx"
    assert json.loads(cli(*command, "--dry-run").stdout) == asked | {"export": None}
    comments.unlink()
    assert "Pass the rows with --data" in refusal(cli(*command))


def test_an_adapted_run_is_measured_on_the_engine_that_it_keeps(cli, comments):
    flags = ("--data", comments, "--epochs=1", "--limit=32", "--name=own", "--no-export")
    assert cli("train", "--from", PACKED, *flags).returncode == 0
    stored, model = Run.open(Path("runs/own")).read_predictions("test"), hatekeras.load("runs/own")
    rows = [int(name.partition(":")[2]) for name in stored.ids]
    served = model.outputs(pd.read_csv(comments).text[rows], calibrated=False)["probabilities"]
    assert model.manifest.engine == "onnx"
    np.testing.assert_allclose(stored.probabilities, served, atol=1e-5)


@pytest.mark.parametrize("fault", ["rounding", "weights"])
def test_an_onnx_export_that_scores_wrongly_is_not_published(cli, tmp_path, monkeypatch, fault):
    run = shutil.copytree(STORED / "runs", tmp_path / "runs") / "site"
    if fault == "rounding":
        rounded = quantising.quantise_kernel
        monkeypatch.setattr(quantising, "quantise_kernel", lambda k: rounded(-20 * k[::-1]))
    else:
        path, manifest = run / "weights.safetensors", json.loads((run / "run.json").read_text())
        weights = safetensors.numpy.load_file(path)
        safetensors.numpy.save_file(
            weights | {"classes/bias": weights["classes/bias"] * np.nan}, path
        )
        manifest["checksums"][path.name] = checksum(path)
        (run / "run.json").write_text(json.dumps(manifest))
    assert "discarded" in refusal(cli("export", run, "--onnx"))
    assert list((tmp_path / "onnx").iterdir()) == []


def lower_threshold(path):
    content = json.loads(path.read_text())
    content.get("calibration", content)["review_from"] = 0.999
    path.write_text(json.dumps(content))


def drop_calibration(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"calibration": None}))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model.onnx", lambda path: path.write_bytes(b"")),
        ("hatekeras.json", Path.unlink),
        ("hatekeras.json", lower_threshold),
        ("hatekeras.json", drop_calibration),
    ],
)
def test_a_damaged_cache_heals(cache, name, damage):
    before = hatekeras.load(PACKED).predict(TEXTS)
    damage(next(cache.rglob(name)))
    # The graph is built again from the cached run, so that has to heal too.
    next(cache.rglob("weights.safetensors")).write_bytes(b"")
    assert hatekeras.load(PACKED).predict(TEXTS) == before


def test_a_run_never_appears_without_its_thresholds(cache):
    hatekeras.load(PACKED)
    stored = json.loads(next(cache.rglob("run.json")).read_text())["calibration"]
    assert (
        stored["review_from"]
        == json.loads((PACKED / "packed.json").read_text())["calibration"]["review_from"]
    )


def test_changed_thresholds_are_noticed_in_a_users_own_files(cli, tmp_path):
    shutil.copytree(STORED / "runs", tmp_path / "runs")
    assert cli("export", "runs/site", "--onnx").returncode == 0
    lower_threshold(tmp_path / "onnx/site/assets.extra/hatekeras.json")
    assert "checksum" in refusal(cli("predict", "onnx/site", "hello"))


@pytest.fixture
def no_home(tmp_path, monkeypatch):
    # No folder can be made under a file, even by root.
    (tmp_path / "home").touch()
    monkeypatch.setenv("HATEKERAS_CACHE", str(tmp_path / "home" / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"hatekeras-{os.getuid()}"


def test_it_scores_with_a_home_that_cannot_be_written_to(no_home):
    assert hatekeras.load(PACKED).predict(TEXTS)[0].decision
    assert no_home.stat().st_mode & 0o077 == 0
    assert any(no_home.rglob("model.onnx"))


def test_a_temporary_cache_of_another_user_is_not_trusted(no_home, monkeypatch):
    monkeypatch.setattr("hatekeras.runs.cache._USER", os.getuid() + 1)
    with pytest.raises(hatekeras.HatekerasError, match="Set HATEKERAS_CACHE"):
        hatekeras.load(PACKED)


@pytest.mark.parametrize("assets", [["vocab.txt"], {"../vocab.txt": ""}, {"vocab.txt": 1}])
def test_assets_of_another_shape_are_named(cli, tmp_path, assets):
    folder = shutil.copytree(PACKED, tmp_path / "shared")
    (folder / "assets.json").write_text(json.dumps(assets))
    manifest = json.loads((folder / "packed.json").read_text())
    manifest["checksums"]["assets.json"] = checksum(folder / "assets.json")
    (folder / "packed.json").write_text(json.dumps(manifest))
    assert "damaged" in refusal(cli("predict", folder, "hello"))


@pytest.mark.parametrize("name", ["../outside.txt", "assets/../../outside.txt", None])
def test_a_checksum_cannot_name_a_file_outside_the_folder(cli, tmp_path, name):
    folder, outside = (
        shutil.copytree(STORED / "onnx/site", tmp_path / "shared"),
        tmp_path / "outside.txt",
    )
    outside.write_text("private")
    manifest = json.loads((path := folder / "assets.extra/hatekeras.json").read_text())
    manifest["checksums"][name or str(outside)] = checksum(outside)
    path.write_text(json.dumps(manifest))
    assert "outside its folder" in refusal(cli("predict", folder, "hello"))


def test_a_packed_run_does_not_name_its_owners_file(cli, tmp_path):
    shutil.copytree(STORED / "runs", tmp_path / "runs")
    assert cli("export", "runs/site", "--packed").returncode == 0
    manifest, card = (
        (tmp_path / "packed/site" / name).read_text() for name in ("packed.json", "README.md")
    )
    # The recipe's description speaks of "English comments", which is not the file's name.
    assert "comments" not in (manifest + card).replace("English comments", "")
    assert "Calibrated on private data validation" in card
