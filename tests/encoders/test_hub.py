import io
import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from support import hub_modules, tiny_bert
from support.commands import refusal, run_python
from support.encoders import untrained_model
from support.file_server import FileServer

from hatekeras import HatekerasError
from hatekeras.encoders.hub.layers import HubTokenizer, load_module
from hatekeras.encoders.sources import find_encoder
from hatekeras.files.downloads import cache_folder
from hatekeras.models.scorer import probabilities_of
from hatekeras.text.tokenizers import WordPieceTokenizer

QUICK = ("--data", "sample", "--epochs", 1, "--limit", 40)


def archive(folder):
    return Path(shutil.make_archive(f"{folder}-archive", "gztar", folder)).read_bytes()


@pytest.mark.parametrize("with_tokenize", [True, False])
def test_a_preprocessor_never_cuts_a_long_text(tmp_path, with_tokenize):
    folder = hub_modules.write_preprocessor(tmp_path / "preprocessor", with_tokenize)
    tokenizer = HubTokenizer(load_module(Path(folder)))
    ours = WordPieceTokenizer(tiny_bert.vocabulary(), lowercase=True)
    texts = tf.constant(["The bus was late. " * 90 + "end", "", "go away"])
    assert tokenizer(texts).to_list() == ours(texts).to_list()
    assert tokenizer.boundaries == ours.boundaries


def test_a_module_of_one_fixed_length_gives_the_same_scores(plan_for, tmp_path):
    folders = [hub_modules.write_bert(tmp_path / str(size), size) for size in (None, 128)]
    models = [untrained_model(plan_for(overrides={"encoder.source": f})) for f in folders]
    free, fixed = (probabilities_of(model.score, ["go away", ""]) for model in models)
    np.testing.assert_allclose(fixed, free, atol=1e-6)


@pytest.mark.slow
def test_paper_takes_small_bert_from_tf_hub_and_then_stands_alone(cli, mirror, tmp_path):
    bert = hub_modules.write_bert(tmp_path / "hub" / "bert")
    preprocessor = hub_modules.write_preprocessor(tmp_path / "hub" / "preprocessor")
    names = ["small_bert_bert_en_uncased_L-4_H-512_A-8_2", "bert_en_uncased_preprocess_3"]
    mirror.files = {
        f"/encoders/tensorflow_{name}.tar.gz?tf-hub-format=compressed": archive(folder)
        for name, folder in zip(names, (bert, preprocessor), strict=True)
    }
    assert cli("train", "--model", "bert_cnn", "--paper", *QUICK).returncode == 0
    assert mirror.requests == list(mirror.files)
    run = json.loads((tmp_path / "runs" / "bert_cnn-sample" / "run.json").read_text())
    assert (run["recipe"]["encoder"]["type"], run["stand_ins"]) == ("hub_bert", [])

    for folder in (tmp_path / "hub", cache_folder(), tmp_path / "saved_models"):
        shutil.rmtree(folder)
    assert cli("export", "runs/bert_cnn-sample").returncode == 0
    stored = json.loads((tmp_path / "runs" / "bert_cnn-sample" / "metrics.json").read_text())
    shutil.rmtree(tmp_path / "runs")
    arguments = ("evaluate", "saved_models/bert_cnn-sample", "--data", "sample", "--json")
    finished = run_python("-m", "hatekeras", *arguments, cwd=tmp_path)
    assert json.loads(finished.stdout) == stored["test"]


def test_elmo_asks_for_elmo_3_and_says_what_to_do_without_it(cli, mirror):
    finished = cli("train", "--model", "elmo", *QUICK)
    assert "Cannot download" in finished.stderr
    assert "hatekeras pretrain elmo" in refusal(finished)
    assert mirror.requests[0] == "/encoders/google_elmo_3.tar.gz?tf-hub-format=compressed"


def test_a_url_is_fetched_by_tf_hubs_protocol_once(mirror, tmp_path):
    with FileServer() as host:
        content = archive(hub_modules.write_elmo(tmp_path / "elmo"))
        host.files["/google/elmo/3?tf-hub-format=compressed"] = content
        for _ in range(2):
            assert find_encoder(f"{host.url}/google/elmo/3").type == "hub_elmo"
        assert len(host.requests) == 1
        host.shutdown()


def test_an_archive_cannot_write_outside_its_folder(mirror, tmp_path):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as members:
        members.addfile(tarfile.TarInfo("../../escaped"))
    mirror.files["/module.tar.gz?tf-hub-format=compressed"] = content.getvalue()
    with pytest.raises(HatekerasError, match="Cannot download"):
        find_encoder(f"{mirror.url}/module.tar.gz")
    assert not list(tmp_path.rglob("escaped"))


def cut_off(folder):
    hub_modules.write_bert(folder)
    next(folder.glob("variables/*.data-*")).write_bytes(b"")


def without_vocabulary(folder):
    hub_modules.write_bert(folder)
    shutil.rmtree(folder / "assets")


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (hub_modules.write_preprocessor, "neither a BERT"),
        (lambda folder: hub_modules.write_elmo(folder, False), "reference variables"),
        (cut_off, "is cut off"),
        (without_vocabulary, "--set encoder.preprocessor="),
    ],
)
def test_a_module_that_cannot_work_is_refused_before_training(cli, tmp_path, write, message):
    write(tmp_path / "module")
    finished = cli("train", "--model", "bert", "--encoder", tmp_path / "module", *QUICK)
    assert message in refusal(finished)
    assert "Epoch" not in finished.stderr


@pytest.mark.parametrize("shape", [{"length": 128}, {"positions": 40}], ids=str)
def test_a_window_that_the_module_cannot_read_is_refused(cli, tmp_path, shape):
    module = hub_modules.write_bert(tmp_path / "module", **shape)
    finished = cli(
        "train", "--model", "bert", "--encoder", module, *QUICK, "--set=text.max_length=200"
    )
    assert f"Pass --set text.max_length={max(shape.values())} or less" in refusal(finished)
