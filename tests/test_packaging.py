import configparser
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_folder_reaches_the_wheel():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    code = {path.parent.relative_to(ROOT) for path in ROOT.glob("hatekeras/**/*.py")}
    configs = {"hatekeras" / p.parent.relative_to(ROOT) for p in ROOT.glob("configs/**/*.yaml")}
    folders = {".".join(folder.parts) for folder in code | configs}
    assert set(setup["options"]["packages"].split()) == folders | {"hatekeras.configs"}
