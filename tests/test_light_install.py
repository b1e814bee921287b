"""Scoring and serving with only the packages of light/pyproject.toml."""

import configparser
import importlib.metadata
import json
import re
import tomllib
from pathlib import Path

import pytest
from support.commands import refusal, run_python
from support.servers import serving
from support.tables import write_csv

from hatekeras.data.catalog import load_dataset
from hatekeras.errors import FULL_INSTALL

ROOT = Path(__file__).parent.parent
# Makes those imports fail, and that of a module which Windows lacks.
HIDING = f"""
import sys

class Hider:
    def find_spec(name, path, target):
        if name in {(*FULL_INSTALL, "resource")}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Hider)
"""


def test_the_light_install_is_the_full_one_less_what_the_message_names():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    full = set(setup["options"]["install_requires"].split())
    light = set(
        tomllib.loads((ROOT / "light/pyproject.toml").read_text())["project"]["dependencies"]
    )
    assert light < full
    providers = importlib.metadata.packages_distributions()
    named = {name.lower().replace("_", "-") for each in FULL_INSTALL for name in providers[each]}
    assert {re.match(r"[\w-]+", each)[0].lower() for each in full - light} == named | {"setuptools"}


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    folder = tmp_path_factory.mktemp("light")
    (folder / "sitecustomize.py").write_text(HIDING)
    return {"cwd": folder, "env": {"PYTHONPATH": str(folder), "HATEKERAS_CACHE": str(folder)}}


def test_it_scores_a_table_from_the_first_use_on(light):
    table = write_csv(light["cwd"] / "rows.csv", [("shut up you moron", "a"), ("good day", "b")])
    command = ("predict", "moderator", "--input", table, "--format=jsonl", "--explain")
    finished = run_python("-m", "hatekeras", *command, **light)
    assert finished.returncode == 0, finished.stderr
    results = map(json.loads, finished.stdout.splitlines())
    assert [each["attributes"]["insult"] > 0.5 for each in results] == [True, False]


def test_it_serves_the_onnx_export_of_a_model_with_a_convolutional_head(
    cli, light, trained, classifier, tmp_path
):
    assert cli("export", trained.run, "--onnx", "--workdir", tmp_path).returncode == 0
    texts = load_dataset("sample").split("test").texts[:32].tolist()
    with serving(tmp_path / "onnx/bert_cnn-sample", **light) as server:
        results = server.post("/v1/classify", {"texts": texts}).json()["results"]
    expected = [result.hate_score for result in classifier.predict(texts)]
    assert [each["hate_score"] for each in results] == pytest.approx(expected, abs=0.05)
    assert max(expected) - min(expected) > 0.5


def test_it_fills_and_serves_a_store(light):
    (light["cwd"] / "backlog.txt").write_text("good day\n")
    command = ("review", "import", "backlog.txt", "--store=review.db")
    assert "1 allowed" in run_python("-m", "hatekeras", *command, **light).stdout
    with serving("moderator", "--store=review.db", **light) as server:
        assert "Sign in" in server.get("/review").text
        assert server.get("/static/review.js").ok


def test_it_forecasts_and_serves_the_manuals_policy(light):
    page, folder = (ROOT / "docs/policy.md").read_text(), light["cwd"]
    (folder / "policy.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0])
    texts = ["Buy f0llowers here", "I'll snipe you from the tower", "that was fucking great"]
    (folder / "day.txt").write_text("\n".join(texts))
    command = ("policy", "try", "moderator", "--policy=policy.yaml", "--input=day.txt", "--json")
    changes = json.loads(run_python("-m", "hatekeras", *command, **light).stdout)["changes"]
    assert [(c["before"], c["after"]) for c in changes] == [("allow", "block"), ("review", "allow")]

    with serving("moderator", "--policy=policy.yaml", **light) as server:
        for section, last in ((None, "allow"), ("kids", "review")):
            answer = server.post("/v1/classify", {"texts": texts, "section": section}).json()
            assert [each["decision"] for each in answer["results"]] == ["block", "allow", last]
        assert server.get("/v1/models/moderator/metadata").ok


@pytest.mark.parametrize(
    "command",
    [
        ("train", "--model=cnn0", "--data=sample"),
        ("train", "--from=moderator", "--data=sample"),
        ("predict", "moderator", "hi", "--engine=tensorflow"),
        ("audit", "moderator"),
    ],
)
def test_the_rest_says_what_to_install(light, command):
    assert "'pip install .'" in refusal(run_python("-m", "hatekeras", *command, **light))
