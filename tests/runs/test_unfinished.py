import numpy as np
import pytest

from hatekeras import HatekerasError
from hatekeras.runs.checkpoints import TrainerState
from hatekeras.runs.unfinished import unfinished_run


def interrupt(target, seconds, identity=None):
    with pytest.raises(KeyboardInterrupt), unfinished_run(target, identity or {}) as unfinished:  # noqa: PT012
        unfinished.checkpoints().write(
            TrainerState(seconds=seconds), {"weights": [np.arange(99.0)]}
        )
        raise KeyboardInterrupt
    return unfinished


def test_forgetting_resume_loses_nothing(tmp_path):
    long = interrupt(tmp_path / "it", 900, {"seed": 0})
    interrupt(tmp_path / "it", 5, {"seed": 0})
    interrupt(tmp_path / "it", 9000, {"seed": 1})
    with unfinished_run(tmp_path / "it", {"seed": 0}, resume=True) as resumed:
        assert resumed.folder == long.folder
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-1] + b"x"])
def test_a_damaged_checkpoint_is_refused(tmp_path, damage):
    unfinished = interrupt(tmp_path / "it", 1)
    path = unfinished.folder / "fold_1.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(HatekerasError, match=r"is damaged.*Leave out --resume"):
        unfinished.checkpoints().read()


@pytest.mark.parametrize("order", [1, -1], ids=["added", "removed"])
def test_a_setting_that_only_one_side_has_is_a_change(tmp_path, order):
    before, now = [{"shares": {}}, {"shares": {"mhs": 0.4}}][::order]
    interrupt(tmp_path / "it", 1, before)
    with (
        pytest.raises(HatekerasError, match=r"shares\.mhs"),
        unfinished_run(tmp_path / "it", now, resume=True),
    ):
        pass
