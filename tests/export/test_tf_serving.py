import shutil
import subprocess
from pathlib import Path

import pytest
import requests
import tensorflow as tf
import yaml
from google.protobuf import text_format
from support.commands import wait_until
from support.servers import free_port, is_answering
from support.stock_ops import foreign_ops
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from hatekeras import HatekerasError
from hatekeras.export.tf_serving import write_configs

SHIPPED = Path(__file__).parents[2] / "saved_models"


def models_in(path):
    return text_format.Parse(path.read_text(), ModelServerConfig()).model_config_list.config


def test_export_adds_a_model_to_the_config_and_keeps_the_users_settings(cli, workdir):
    models = workdir / "saved_models" / "models.config"
    pinned = "model_version_policy { specific { versions: 3 } }"
    models.write_text(
        f'model_config_list {{ config {{ name: "old" base_path: "/models/old" {pinned} }} }}'
    )
    finished = cli("export", workdir / "runs" / "bert_cnn-sample", "--serving-config")
    assert "'old', which has no export" in finished.stderr
    old, new = models_in(models)
    assert old.model_version_policy.specific.versions == [3]
    assert (new.name, new.base_path) == ("bert_cnn-sample", "/models/bert_cnn-sample")

    batching = Path(finished.stdout.splitlines()[-1])
    batching.write_text("mine")
    write_configs(models.with_name("bert_cnn-sample"))
    assert (len(models_in(models)), batching.read_text()) == (2, "mine")
    models.write_text("not a config")
    with pytest.raises(HatekerasError, match="Mend it"):
        write_configs(models.with_name("bert_cnn-sample"))


def test_the_compose_file_names_the_files_that_export_writes(tmp_path):
    (service,) = yaml.safe_load((SHIPPED / "compose.yaml").read_text())["services"].values()
    flags = dict(flag.partition("=")[::2] for flag in service["command"])
    written = [f"/models/{path.name}" for path in write_configs(tmp_path / "name")]
    assert [flags["--model_config_file"], flags["--batching_parameters_file"]] == written


@pytest.mark.parametrize(
    "function",
    [
        lambda: tf.py_function(float, [1.0], tf.float32),
        tf.function(lambda: tf.sin(1.0), jit_compile=True),
    ],
)
def test_python_and_xla_calls_would_be_noticed(function):
    assert foreign_ops(tf.function(lambda: function()).get_concrete_function().graph.as_graph_def())


@pytest.mark.skipif(not shutil.which("tensorflow_model_server"), reason="needs TF Serving's binary")
def test_the_real_server_gives_pythons_scores(workdir, classifier):
    models, batching = write_configs(workdir / "saved_models" / "bert_cnn-sample")
    models.write_text(models.read_text().replace("/models/", f"{models.parent}/"))
    port, texts = free_port(), ["go away", "", "ÉL dijo 😡", "the bus is late. " * 99] * 25
    command = [
        *("tensorflow_model_server", f"--port={free_port()}", f"--rest_api_port={port}"),
        *(f"--model_config_file={models}", "--enable_batching"),
        f"--batching_parameters_file={batching}",
    ]
    url = f"http://127.0.0.1:{port}/v1/models/bert_cnn-sample"
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            wait_until(lambda: is_answering(url), process)
            answer = requests.post(f"{url}:predict", json={"instances": texts}).json()
        finally:
            process.kill()
    expected = [result.hate_score for result in classifier.predict(texts)]
    assert [row["hate_score"] for row in answer["predictions"]] == pytest.approx(expected, abs=1e-5)
