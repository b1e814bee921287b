"""A server takes up the highest version at once, so what becomes one must be fit for that."""

import json
import shutil
from pathlib import Path

import pytest
from support.commands import refusal
from support.tables import posts, write_csv

from hatekeras.api.locating import find_model
from hatekeras.errors import ExportRefusedError
from hatekeras.runs.exports import versions
from hatekeras.runs.rollout import require_fit_to_serve
from hatekeras.runs.run import Run

pytestmark = pytest.mark.usefixtures("plain_graphs")

BASE, RUN = Path("saved_models/site"), Path("runs/site")
TRAIN = ("train", "--model", "ngrams", "--name", "site")


@pytest.fixture
def train(cli, tmp_path):
    mine = write_csv(tmp_path / "mine.csv", posts("hate", "ok", each=150))

    def run(*flags):
        finished = cli(*TRAIN, *(flags or ["--data", mine]))
        assert finished.returncode == 0, finished.stderr
        return finished

    return run


def live():
    export = find_model(BASE)
    return export.folder.name, export.manifest.calibration


def test_thresholds_for_an_attribute_alone_do_not_replace_those_for_hate(cli, train):
    train()
    assert cli("calibrate", RUN).returncode == 0
    of_an_attribute = live()[1].model_copy(update={"attribute": "threat"})
    train()
    with pytest.raises(ExportRefusedError, match="It is not calibrated for hate"):
        require_fit_to_serve(Run.open(Path(RUN)), Path(), of_an_attribute)


def test_what_is_less_well_founded_waits_until_it_is_asked_for(cli, train):
    train()
    assert cli("calibrate", RUN).returncode == 0
    calibrated = live()
    assert calibrated[0] == "2"

    retrained = train()
    assert "It is not calibrated" in retrained.stderr
    assert "hatekeras calibrate runs/site" in retrained.stderr
    assert "Export:" not in retrained.stdout
    assert "--force" in refusal(cli("export", RUN))
    assert live() == calibrated

    assert cli("calibrate", RUN).returncode == 0
    assert live()[0] == "3"
    assert "superseded" in cli("calibrate", "runs/site@1", "--recall=50%").stderr
    assert "superseded" in refusal(cli("export", "runs/site@1"))
    assert "bundled sample" in train("--data", "sample").stderr
    assert "bundled sample" in cli("calibrate", RUN).stderr
    assert live()[0] == "3"

    assert "by force. It is superseded" in cli("export", "runs/site@1", "--force").stderr
    assert (live()[0], live()[1].goal.recall) == ("4", 0.5)


def test_a_withdrawn_version_stays_withdrawn(cli, train):
    train()
    assert cli("calibrate", RUN).returncode == 0
    (BASE / "2").rename(BASE / "withdrawn-2")
    assert "rename saved_models/site/withdrawn-2" in cli("calibrate", RUN).stderr
    assert cli("export", RUN).returncode == 0
    assert live() == ("3", None)

    train()
    (BASE / "4").rename(BASE / "withdrawn-4")
    assert "It was withdrawn" in refusal(cli("export", RUN))
    assert [folder.name for folder in versions(BASE)] == ["1", "3"]


def test_a_stand_in_does_not_replace_the_real_thing(cli, train):
    train()
    copy = shutil.copytree(RUN, "elsewhere/runs/site")
    manifest = json.loads((RUN / "run.json").read_text())
    stand_in = {"kind": "encoder", "wanted": "big", "used": "small", "reason": "Fetch it."}
    changed = manifest | {"run_id": "another", "stand_ins": [stand_in]}
    Path(copy, "run.json").write_text(json.dumps(changed))
    message = refusal(cli("export", copy, "--workdir", "."))
    assert "'small' is a stand-in for 'big'" in message
    assert "--workdir . --force" in message


def test_word_lists_that_could_give_texts_away_are_not_exported(train):
    assert "could be read" in train("--data=mine.csv", "--set=text.min_texts=1").stderr
    assert not BASE.exists()
