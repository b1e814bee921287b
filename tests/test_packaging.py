import configparser
import json
import re
import shlex
from pathlib import Path

import yaml
from support.commands import parse, refusal

from hatekeras.runs.ready import ready_models

ROOT = Path(__file__).parent.parent


def test_every_folder_reaches_the_wheel():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    code = {path.parent.relative_to(ROOT) for path in ROOT.glob("hatekeras/**/*.py")}
    configs = {"hatekeras" / p.parent.relative_to(ROOT) for p in ROOT.glob("configs/**/*.yaml")}
    folders = {".".join(folder.parts) for folder in code | configs}
    assert set(setup["options"]["packages"].split()) == folders | {"hatekeras.configs"}


def test_the_images_commands_parse_and_compose_reaches_its_port():
    dockerfile = (ROOT / "Dockerfile").read_text()
    warming = parse(shlex.split(re.search("^RUN hatekeras (.*) &&", dockerfile, re.M)[1]))
    serving = parse(json.loads(re.search("^CMD (.*)", dockerfile, re.M)[1]))
    assert warming["model"] == serving["model"] in ready_models()
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["hatekeras"]
    assert service["ports"] == [f"127.0.0.1:8501:{serving['port']}"]


def test_without_a_key_compose_can_stop_and_the_image_cannot_start(cli, monkeypatch):
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["hatekeras"]
    # Compose reads a required variable (":?") for every command, `down` included.
    assert service["environment"] == {"HATEKERAS_API_KEY": "${HATEKERAS_API_KEY:-}"}
    assert "command" not in service
    monkeypatch.setenv("HATEKERAS_API_KEY", "")
    command, _, *flags = json.loads(
        re.search("^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.M)[1]
    )
    export = ROOT / "tests/fixtures/format_1/saved_models/cnn"
    assert "needs a key" in refusal(cli(command, export, *flags))


def test_the_images_cache_is_outside_the_home_and_readable_by_any_user():
    dockerfile = (ROOT / "Dockerfile").read_text()
    before_warming, _, warming = dockerfile.partition("\nRUN hatekeras ")
    assert re.search("^ENV HATEKERAS_CACHE=/(?!home|root)", before_warming, re.M)
    assert warming.splitlines()[0].endswith('chmod -R a+rX "$HATEKERAS_CACHE"')


def test_the_ready_models_fit_a_wheel_of_60_mb():
    files = [file for folder in ready_models().values() for file in folder.iterdir()]
    assert 0 < sum(file.stat().st_size for file in files) < 58_000_000
