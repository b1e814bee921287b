import configparser
import json
import re
import shlex
from pathlib import Path

import yaml
from support.commands import parse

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
    warming = parse(shlex.split(re.search("^RUN hatekeras (.*)", dockerfile, re.M)[1]))
    serving = parse(json.loads(re.search("^CMD (.*)", dockerfile, re.M)[1]))
    assert warming["model"] == serving["model"] in ready_models()
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["hatekeras"]
    assert service["ports"] == [f"127.0.0.1:8501:{serving['port']}"]
    assert "HATEKERAS_API_KEY" in service["environment"]


def test_the_ready_models_fit_a_wheel_of_60_mb():
    files = [file for folder in ready_models().values() for file in folder.iterdir()]
    assert 0 < sum(file.stat().st_size for file in files) < 58_000_000
