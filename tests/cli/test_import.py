import json

import pytest
from huggingface_hub import constants
from support import tiny_families
from support.commands import refusal
from support.servers import free_port

import hatekeras
from hatekeras.pretrained.sources import fetch_repository

pytestmark = pytest.mark.usefixtures("plain_graphs")


@pytest.fixture
def publish(hub, mirror, tmp_path):
    def add(*arguments, without=None, **settings):
        folder = tiny_families.write(tmp_path / "published", *arguments, **settings)
        if without:
            (folder / without).rename(folder / "pytorch_model.bin")
        (folder / "modeling.py").write_text("raise SystemExit")
        mirror.add_repository("team/model", folder)
        return "hf://team/model"

    return add


def test_an_address_works_as_a_model_and_is_prepared_once(cli, publish, mirror, tmp_path):
    address = publish("roberta", ("hate", "not hate"), added=[{"content": "go away"}])
    (result,) = hatekeras.load(address).predict(["go away"])
    assert result.hate_score == result.scores["hate"]
    assert not [path for path in mirror.requests if path.endswith(".py")]
    mirror.requests.clear()
    finished = cli("evaluate", address, "--data=sample", "--json")
    assert json.loads(finished.stdout)["n"] == 72
    assert (mirror.requests, (tmp_path / "runs").exists()) == ([], False)

    assert "--data" in refusal(cli("calibrate", address))
    assert cli("calibrate", address, "--data=sample", "--name=mine").returncode == 0
    assert hatekeras.load("saved_models/mine").predict(["go away"])[0].decision
    assert hatekeras.load(address).predict(["go away"]) == [result]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "deberta-v2"}, "its model_type is 'deberta-v2'"),
        ({"without": "model.safetensors"}, "has no model.safetensors"),
        ({"architectures": ["RobertaForMaskedLM"]}, "is an encoder with no head"),
        ({"labels": ("LABEL_0", "LABEL_1")}, "--labels"),
    ],
)
def test_what_cannot_be_imported_says_why(cli, publish, mirror, tmp_path, changes, message):
    assert message in refusal(cli("import", publish(**changes)))
    assert not (tmp_path / "runs").exists()
    assert not [path for path in mirror.requests if path.endswith(".bin")]


def test_a_missing_model_is_not_a_dead_network(cli, hub, mirror, monkeypatch):
    assert "has no model of that name" in refusal(cli("import", "hf://team/model"))
    dead = f"http://127.0.0.1:{free_port()}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(mirror.url, dead)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", dead)
    assert "the connection to Hugging Face failed" in refusal(cli("import", "hf://team/model"))


def test_a_classifier_as_an_encoder_says_that_its_head_is_dropped(plan_for, publish, caplog):
    plan_for(overrides={"encoder.source": publish("distilbert")})
    assert "its head is dropped" in caplog.text


def test_a_revision_in_shards_is_downloaded_once(cli, hub, mirror, tmp_path):
    folder = tiny_families.shard(tiny_families.write(tmp_path / "published"))
    tiny_families.update(folder / "special_tokens_map.json", {"additional_special_tokens": ["bus"]})
    mirror.add_repository("team/model", folder)
    mirror.files = {path.replace("/main/", "/v1/"): file for path, file in mirror.files.items()}
    for address in ("hf://team/model", "hf://team/model@v2"):
        assert "has no model of that name" in refusal(cli("import", address))
    assert cli("import", "hf://team/model@v1", "--name=first", "--no-export").returncode == 0
    stored = json.loads((tmp_path / "runs/first/assets/bert.json").read_text())
    assert [token["content"] for token in stored["tokenizer"]["added_tokens"]] == ["bus"]

    mirror.requests.clear()
    assert fetch_repository("team/model@v1") == fetch_repository(f"team/model@{'a' * 40}")
    assert mirror.requests == []
