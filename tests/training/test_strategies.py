import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import hub_modules, tiny_elmo, tiny_parts, two_workers
from support.commands import refusal, run_python

from hatekeras.encoders.sources import ENCODERS
from hatekeras.runs.run import Run

TWO_DEVICES = """
import sys, tensorflow as tf
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from hatekeras.cli.app import main
main(sys.argv[1:])
"""
EACH_ENCODER = """
for kind in sys.argv[1:]:
    flags = "--data=sample --epochs=1 --limit=20 --strategy=mirrored --no-export"
    source = kind if kind in ("words", "ngrams") else f"./{kind}"
    try:
        main(f"train --model=bert --encoder={source} --name={kind} {flags}".split())
    except SystemExit as stopped:
        assert not stopped.code
"""
ISOLATED = ["unshare", "--map-root-user", "--net"]


@pytest.fixture
def command(encoder_folder):
    """The last batch has one row, the classes are weighed, and the gradients are clipped."""
    settings = ["training.learning_rate=0.001", "training.clip_norm=0.01", "text.min_words=0"]
    settings += ["encoder.dropout=0", "head.dropout=0", "training.class_weight_power=1"]
    flags = ["--model", "bert_cnn", "--data", "sample", "--encoder", encoder_folder, "--epochs", 2]
    return ["train", *flags, "--limit", 65, *(f"--set={setting}" for setting in settings)]


@pytest.mark.parametrize(
    "strategy", ["mirrored", pytest.param("multi-worker", marks=pytest.mark.slow)]
)
def test_two_replicas_end_with_the_weights_of_one(cli, command, tmp_path, strategy):
    launcher = ["-c", TWO_DEVICES]
    if strategy == "multi-worker":
        if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
            pytest.skip("needs a network namespace")
        isolated = [*ISOLATED, sys.executable, two_workers.__file__]
        launcher = ["-c", "import os, sys; os.execvp(sys.argv[1], sys.argv[1:])", *isolated]
    finished = run_python(*launcher, *command, "--strategy", strategy, "--name=two", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert "share each batch: 2" in finished.stderr
    assert finished.stdout.count("Export: ") == 1

    assert cli(*command, "--strategy", "single", "--name=one").returncode == 0
    assert {path.name for path in (tmp_path / "runs").iterdir()} == {"one", "two"}
    one, two = (Run.open(tmp_path / "runs" / name).read_weights() for name in ("one", "two"))
    for name, expected in one.items():
        np.testing.assert_allclose(two[name], expected, atol=1e-5, rtol=0)


@pytest.mark.slow
def test_every_gpu_setting_together_gives_an_export_for_a_cpu(command, tmp_path):
    settings = ["training.precision=mixed_float16", "training.accumulation=2", "head.dropout=0.1"]
    settings += ["encoder.dropout=0.1"]
    flags = ["--strategy", "mirrored", *(f"--set={setting}" for setting in settings)]
    finished = run_python("-c", TWO_DEVICES, *command, *flags, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    graph = (tmp_path / "saved_models/bert_cnn-sample/1/saved_model.pb").read_bytes()
    assert b"CPU:1" not in graph


@pytest.mark.parametrize(
    "config",
    ["", "[]", '{"cluster": {"worker": ["127.0.0.1:1"]}, "task": {"type": "worker", "index": 1}}'],
)
def test_a_bad_tf_config_is_refused_at_once(cli, command, monkeypatch, config):
    monkeypatch.setenv("TF_CONFIG", config)
    assert "needs TF_CONFIG" in refusal(cli(*command, "--strategy", "multi-worker"))


@pytest.mark.slow
def test_every_kind_of_encoder_trains_on_two_devices(encoder_folder, tmp_path):
    tiny_elmo.write(tmp_path / "elmo")
    tiny_parts.write_vectors(tmp_path / "vectors")
    tiny_parts.write_hashtags(tmp_path / "hashtags")
    tiny_parts.write_deepmoji(tmp_path / "deepmoji")
    hub_modules.write_bert(tmp_path / "hub_bert")
    hub_modules.write_elmo(tmp_path / "hub_elmo")
    shutil.copytree(encoder_folder, tmp_path / "bert")
    script = TWO_DEVICES.replace("main(sys.argv[1:])", EACH_ENCODER)
    finished = run_python("-c", script, *ENCODERS, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.count("share each batch: 2") == len(ENCODERS)
    for kind in ENCODERS:
        assert Run.open(tmp_path / "runs" / kind).recipe.encoder.type == kind


def test_training_says_which_devices_it_uses(trained):
    assert "Training on the CPU, as TensorFlow sees no GPU" in trained.stderr
