import configparser
from pathlib import Path

from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

ROOT = Path(__file__).parent.parent


def test_every_folder_reaches_the_wheel():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    code = {path.parent.relative_to(ROOT) for path in ROOT.glob("hatekeras/**/*.py")}
    configs = {"hatekeras" / p.parent.relative_to(ROOT) for p in ROOT.glob("configs/**/*.yaml")}
    folders = {".".join(folder.parts) for folder in code | configs}
    assert set(setup["options"]["packages"].split()) == folders | {"hatekeras.configs"}


def test_the_serving_config_parses():
    config = text_format.Parse(
        (ROOT / "saved_models" / "models.config").read_text(), ModelServerConfig()
    )
    assert [model.name for model in config.model_config_list.config] == ["bert_cnn-davidson"]
